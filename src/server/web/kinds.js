// Each kind of mission's form. A field's name is its path in the request.

const field = (name, label, type = "text", more = {}) => ({ name, label, type, ...more });
const needed = (name, label, type, hint) => field(name, label, type, { required: true, hint });
const question = (label, hint) => needed("question", label, "textarea", hint);
const DEPTH = field("depth", "Depth", "select", { options: ["", "quick", "standard", "deep"] });
const DIETS = { hint: "vegan, gluten free" };

/** `sources` adds the choice of what to read. `fixed` is sent as it is. */
export const KINDS = {
  ask: {
    label: "Ask",
    about: "A report in which every sentence opens at the words it came from.",
    action: "Research",
    sources: true,
    fields: [question("Your question", "Is coffee good or bad for heart health?")],
    more: [DEPTH, field("urls", "Pages to read", "words", { hint: "https://…" }), field("since", "Nothing older than", "text", { hint: "2024" }),
      field("max_cost", "Spend at most (USD)", "number"), field("scholar", "Also search papers", "checkbox"), field("per_source", "Tabulate what each source says", "checkbox"),
      field("columns", "Further questions for that table, one on each line", "lines")],
  },
  lead: {
    label: "Lead",
    about: "A language model drives the research, step by step, and can cite only what it has read.",
    action: "Begin",
    sources: true,
    fields: [question("What should it look into?", "Is there room for another bakery in Porto?")],
    more: [field("max_cost", "Spend at most (USD)", "number")],
  },
  audit: {
    label: "Audit",
    about: "Paste anybody's report. Each sentence is checked against the source that it cites.",
    action: "Check it",
    fields: [field("report", "The report, with its links or references", "pasted"), field("report", "Or its file", "file"), field("files", "Saved copies of the pages that it cites", "files")],
  },
  market: {
    label: "Market",
    about: "A founder's brief: size, complaints, rivals' prices, demand and free domains.",
    action: "Write the brief",
    sources: true,
    fields: [question("The idea", "Meal kits for students"), field("place", "Where", "text", { hint: "Portugal" }), field("names", "Names to check", "list")],
    more: [DEPTH, field("industry", "Industry"), field("assume", "Assume", "list", { hint: "customers=40000, price=30EUR" })],
  },
  hotels: {
    label: "Hotels",
    about: "Hotels ranked by price, rating, amenities and reviews.",
    action: "Compare",
    fields: [needed("place", "Place", "text", "Lisbon"), needed("check_in", "Check-in", "date"), needed("check_out", "Check-out", "date"), field("adults", "Adults", "number", { hint: "2" }),
      field("stars", "Stars, at least", "number"), field("budget", "Budget a night", "text", { hint: "200EUR" }), field("wants", "Amenities", "list", { hint: "spa, pool" })],
    more: [field("children", "Children's ages", "numbers"), field("rooms", "Rooms", "number"), field("shortlist", "Your shortlist", "file"), field("reviews", "Your reviews", "file"), field("prices", "Earlier prices", "file")],
  },
  trip: {
    label: "Trip",
    about: "Visas, hotels, dining, transit and sights in one dossier, with a total.",
    action: "Plan",
    fields: [needed("trip.destination", "Destination", "text", "Lisbon, Portugal"), needed("trip.arrive", "Arrive", "date"), needed("trip.depart", "Depart", "date"),
      needed("trip.travellers.passports", "Passports", "list", "US, Spain"), field("trip.travellers.adults", "Adults", "number", { hint: "2" }), field("trip.travellers.dietary_needs", "Diets", "list", DIETS)],
    more: [field("trip.travellers.children", "Children's ages", "numbers"), field("trip.currency", "Currency", "text", { hint: "EUR" }), field("trip.hotels.budget", "Hotel budget a night"), field("trip.dining.cuisines", "Cuisines", "list")],
  },
  dining: {
    label: "Dining",
    about: "Restaurants, with their hours, prices and diets.",
    action: "Find",
    fixed: { kind: "agent", agent: "dining" },
    fields: [needed("payload.place", "Place", "text", "Lisbon"), field("payload.time", "When", "datetime-local"), field("payload.party_size", "People", "number", { hint: "2" }), field("payload.cuisines", "Cuisines", "list"),
      field("payload.dietary_needs", "Diets", "list", DIETS), field("payload.budget", "Budget each", "text", { hint: "40EUR" }), field("payload.neighbourhoods", "Neighbourhoods", "list"), field("payload.wishes", "Other wishes")],
  },
  visas: {
    label: "Visas",
    about: "Whether a passport needs a visa, and for how long it may stay.",
    action: "Look up",
    fixed: { kind: "agent", agent: "visas" },
    fields: [needed("payload.passport", "Passports", "list", "US, Spain"), needed("payload.destination", "Destination", "text", "Japan"), field("payload.days", "Days", "number")],
  },
  transit: {
    label: "Transit",
    about: "Routes by public transport, in local time.",
    action: "Find routes",
    fixed: { kind: "agent", agent: "transit" },
    fields: [needed("payload.journeys.0.from", "From", "text"), needed("payload.journeys.0.to", "To", "text"), field("payload.place", "Town"), field("payload.time", "When", "datetime-local")],
  },
  reviews: {
    label: "Reviews",
    about: "Ranks venues by the reviews in a spreadsheet, or a CSV or JSON file.",
    action: "Rank",
    fields: [needed("file", "A file with the columns hotel, text and rating", "file")],
  },
  prices: {
    label: "Prices",
    about: "Adds hotel prices to the history, and shows how they have moved.",
    action: "Add",
    fields: [needed("file", "A file with the columns hotel, date and price", "file"), field("currency", "Currency", "text", { hint: "EUR" })],
  },
};
