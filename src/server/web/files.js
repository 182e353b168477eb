// Files on their way from the user's disk to the server.

import { button, h } from "./dom.js";

const isHidden = (name) => name.split("/").some((part) => part.startsWith("."));

/** `name` has the folders that the file came in. */
export function encoded({ name, file }) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name, base64: file.size ? reader.result.slice(reader.result.lastIndexOf(",") + 1) : "" });
    reader.onerror = () => reject(new Error(`${name} could not be read. Add it again.`));
    reader.readAsDataURL(file);
  });
}

export function checkSize(files, setup, advice) {
  const most = Math.floor(setup.most_bytes * 0.74);
  if (files.reduce((sum, { file }) => sum + file.size, 0) <= most) return;
  throw new Error(`${files.length === 1 ? `${files[0].name} is` : "These files are"} too large: the limit is ${Math.floor(most / 2 ** 20)} MB. ${advice}`);
}

async function filesOf(entry) {
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const [reader, found] = [entry.createReader(), []];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of some) found.push(...(isHidden(child.name) ? [] : await filesOf(child)));
  }
  return found;
}

/** Lets files and folders be dropped on `element`, and files be pasted into it. */
export function acceptDrops(element, take) {
  element.addEventListener("dragover", () => element.classList.add("dropping"));
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", async ({ dataTransfer }) => {
    element.classList.remove("dropping");
    const dropped = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    const lists = await Promise.all(dropped.map(({ entry, file }) => (entry ? filesOf(entry) : [{ name: file.name, file }])));
    if (dropped.length) take(lists.flat());
  });
  element.addEventListener("paste", (event) => {
    // Text that was copied from a document may come with a picture of itself.
    if (!event.clipboardData.files.length || event.clipboardData.getData("text/plain")) return;
    event.preventDefault();
    take([...event.clipboardData.files].map((file) => ({ name: file.name, file })));
  });
}

/** The buttons that choose files, or a folder. */
export function pickers(take) {
  return [["Add files", false], ["Add a folder", true]].map(([label, isFolder]) => {
    const onchange = () => {
      take([...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })).filter(({ name }) => !isFolder || !isHidden(name)));
      input.value = "";
    };
    const input = h("input", { type: "file", hidden: true, multiple: true, webkitdirectory: isFolder, onchange });
    return [button(label, () => input.click()), input];
  });
}
