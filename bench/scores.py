"""Scores a binary on the public labelled sets: `scores.py BINARY rules|models [TASK[:SET]]...`.

Without a task it runs them all. The task `own` is the project's own pairs, suite and manual.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from targets import Targets, shared

# Task, set, and the target for each figure: the least, or for a fault the most. None has no target.
Scoring = list[tuple[str, str, dict[str, float | None]]]

FAULTS = ("false_alarms", "short_wrong")
OWN_CASES = ("ordinary", "prose", "everyday", "manuals", "cases")


BY_RULES: Scoring = [
    ("qa", "xquad-en", {"answer_in_summary": 0.91, "answer_in_lead": None, "quotes_exact": 1}),
    ("qa", "xquad-es", {"answer_in_summary": 0.92, "answer_in_lead": None, "quotes_exact": 1}),
    ("qa", "xquad-de", {"answer_in_summary": 0.90, "answer_in_lead": None, "quotes_exact": 1}),
    ("qa", "xquad-zh", {"answer_in_summary": 0.93, "answer_in_lead": None, "quotes_exact": 1}),
    ("qa", "covid-qa", {"answer_in_summary": 0.70, "answer_in_lead": None, "quotes_exact": 1}),
    ("qa", "hotpotqa", {"answer_in_summary": None, "answer_in_lead": None, "quotes_exact": 1}),
    ("asked", "mtrag", {"lead_right": 0.83, "covers": 0.55, "answered": None, "declined": None}),
    ("asked", "clapnq", {"lead_right": None, "covers": None, "answered": None, "declined": None}),
    ("filings", "", {"page_cited": None}),
    ("points", "everyday", {"complete": 0.7, "short_right": None}),
    ("points", "manuals", {"complete": 0.52, "short_right": None}),
    ("abstain", "xquad-en", {"abstained": 0.85}),
    ("abstain", "covid-qa", {"abstained": 0.85}),
    ("withheld", "covid-qa", {"abstained": None}),
    ("extraction", "articles", {"f1": 0.955}),
    ("extraction", "wcxb", {"f1": 0.82}),
    ("reviews", "semeval16-restaurants-en", {"aspect_f1": 0.68, "negative_f1": 0.55}),
    ("reviews", "semeval16-restaurants-es", {"aspect_f1": 0.62, "negative_f1": None}),
    ("reviews", "oats-hotels-en", {"aspect_f1": 0.78, "negative_f1": 0.55}),
    ("reviews", "zomato-restaurants-en", {"star_correlation": 0.82}),
    ("documents", "", {"read_right": 1}),
    ("documents", "cases", {"read_right": 1}),
    ("support", "prose", {"false_alarms": 0.06}),
    ("support", "ordinary", {"false_alarms": 0}),
    ("conflicts", "ordinary", {"false_alarms": 0}),
]

WITH_MODELS: Scoring = [
    (
        "asked",
        "mtrag",
        {"lead_right": 0.92, "covers": 0.6, "on_topic": 0.8, "answered": 0.9, "declined": 0.66},
    ),
    ("asked", "clapnq", {"lead_right": 0.94, "covers": 0.92, "answered": 0.9, "declined": 0.58}),
    ("filings", "", {"page_cited": 0.66}),
    (
        "points",
        "everyday",
        {
            "complete": 0.9,
            "answered": 0.6,
            "declined": 0.5,
            "short_given": 0.55,
            "short_right": 0.92,
            "false_alarms": 0,
        },
    ),
    (
        "points",
        "manuals",
        {"complete": 0.72, "answered": 0.85, "short_given": 0.5, "short_right": 0.9, "false_alarms": 0.01},
    ),
    ("tables", "tatqa", {"short_right": 0.78, "short_wrong": 0.06}),
    (
        "qa",
        "xquad-en",
        {"answer_in_summary": 0.95, "answer_in_lead": 0.9, "short_given": 0.55, "short_right": 0.92},
    ),
    (
        "qa",
        "covid-qa",
        {"answer_in_summary": 0.8, "answer_in_lead": 0.72, "short_given": 0.25, "short_right": 0.7},
    ),
    ("qa", "hotpotqa", {"answer_in_summary": 0.72, "sources_cited": 0.75}),
    ("abstain", "xquad-en", {"abstained": 0.95}),
    ("abstain", "covid-qa", {"abstained": 0.95}),
    ("withheld", "covid-qa", {"abstained": 0.55}),
    ("contested", "rag-conflicts", {"balanced_accuracy": 0.72, "false_alarms": 0.12}),
    ("contested", "perspectrum", {"balanced_accuracy": 0.75}),
    ("contested", "qacc", {"false_alarms": 0.15, "recall": 0.35}),
    ("conflicts", "vitaminc", {"f1": 0.72}),
    ("conflicts", "qacc-numeric", {"false_alarms": 0.06}),
    ("conflicts", "equate", {"false_alarms": 0.03}),
    ("conflicts", "ordinary", {"f1": 1}),
    ("support", "wice", {"balanced_accuracy": 0.76, "false_alarms": 0.09}),
    ("support", "expertqa", {"balanced_accuracy": 0.66, "false_alarms": None}),
    ("support", "prose", {"recall": 0.85, "false_alarms": 0.12}),
    ("support", "ordinary", {"balanced_accuracy": 1}),
]


def own_pairs(binary: str, flags: list[str], targets: Targets) -> None:
    """The synthetic, model-labelled pairs that the verifier's tests use too."""
    path = Path(__file__).parent.parent / "src/verify/claim/prose.jsonl"
    labels = [json.loads(line)["label"] for line in path.read_text().splitlines()]
    command = [binary, "verify", "--pairs", str(path), "--format", "json", "--offline", *flags]
    replies = subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout.splitlines()
    passed = [json.loads(reply)["verdict"] in ("quoted", "supported") for reply in replies]

    def share_passed(label: str) -> float:
        own = [passes for given, passes in zip(labels, passed, strict=True) if given == label]
        return sum(own) / len(own)

    targets.note("own pairs: true claims passed", share_passed("supported"))
    targets.at_most("own pairs: false claims passed", share_passed("unsupported"), 0.06)


def built_in_suite(binary: str, flags: list[str], targets: Targets) -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "CORROBORA_HOME": home}

        def result(command: str) -> Any:
            arguments = [binary, command, "--offline", "--quiet", "--format", "json", *flags]
            return json.loads(subprocess.run(arguments, env=environment, stdout=subprocess.PIPE).stdout)

        targets.at_least("eval: checks passed", result("eval")["passed"], 12)
        review = result("dogfood")
    targets.note(f"dogfood: answered of {review['asked']}", review["asked"] - len(review["unanswered"]))


def main(binary: str, method: str, chosen: list[str]) -> int:
    targets = Targets()
    if method == "models":
        subprocess.run([binary, "models", "fetch"], check=True)
    scoring, flags = (WITH_MODELS, []) if method == "models" else (BY_RULES, ["--no-models"])
    known = {"own"} | {task for task, _, _ in scoring} | {f"{task}:{name}" for task, name, _ in scoring}
    if unknown := set(chosen) - known:
        sys.exit(f"There is no such task: {', '.join(sorted(unknown))}")
    for task, name, wanted in scoring:
        if chosen and task not in chosen and f"{task}:{name}" not in chosen:
            continue
        data = shared() / ("cases" if name in OWN_CASES else "data")
        command = [str(shared() / "bin/score"), task, name, "--bin", binary, "--data", str(data)]
        scored = subprocess.run([*command, "--", "--offline", *flags], check=True, stdout=subprocess.PIPE)
        figures = json.loads(scored.stdout)
        for figure, target in wanted.items():
            label = f"{task} {name}: {figure}"
            if target is None:
                targets.note(label, figures[figure])
            elif figure in FAULTS:
                targets.at_most(label, figures[figure], target)
            else:
                targets.at_least(label, figures[figure], target)
    if not chosen or "own" in chosen:
        own_pairs(binary, flags, targets)
        built_in_suite(binary, flags, targets)
    return min(targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
