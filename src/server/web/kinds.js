// Each kind of mission's form. A field's name is its path in the request.

const field = (name, label, type = "text", more = {}) => ({ name, label, type, ...more });
const needed = (name, label, type, hint) => field(name, label, type, { required: true, hint });
const DEPTH = field("depth", "Depth", "select", { options: { "": "Usual", quick: "Quick", standard: "Standard", deep: "Deep, with a plan first" } });
const DIETS = { hint: "vegan, gluten free" };

const LANGUAGE = field("lang", "Language of the report", "select", { options: { "": "As the browser's", en: "English", es: "Español" } });
const COLUMNS = field("layout.columns", "Which column holds what, one on each line", "lines", { hint: "venue=Property Name" });
const SCALE = field("layout.scale", "Best possible rating", "number", { hint: "5" });
const DATE_ORDER = field("layout.date_order", "Order of dates", "select", { options: { "": "As the file shows", "day-first": "Day first", "month-first": "Month first" } });

/**
 * With `box`, it starts from the one box, to which files and links can be added. `fixed` is sent as it is.
 * With `inOwnLanguage` there is no question to tell the language by, so it is the browser's.
 */
export const KINDS = {
  ask: {
    label: "Ask a question",
    about: "Every sentence of the answer opens at the words it came from.",
    action: "Ask",
    box: "Ask anything, paste a link, or drop files here",
    more: [DEPTH, field("since", "Nothing older than", "text", { hint: "2024" }), field("max_cost", "Spend at most (USD)", "number"),
      field("scholar", "Also search papers", "checkbox"), field("per_source", "Tabulate what each source says", "checkbox"),
      field("columns", "Further questions for that table, one on each line", "lines")],
  },
  lead: {
    label: "Let the model lead",
    about: "A language model chooses each step, and can cite only what it has read.",
    action: "Begin",
    box: "What should it look into?",
    more: [field("max_cost", "Spend at most (USD)", "number")],
  },
  audit: {
    label: "Check a report",
    about: "Each sentence of anybody's report is checked against the source that it cites.",
    action: "Check it",
    box: "Paste the report with its links, or drop its file here",
  },
  market: {
    label: "Size a market",
    about: "A founder's brief: size, complaints, rivals' prices, demand and free domains.",
    action: "Write the brief",
    box: "Describe the idea, as in “meal kits for students”",
    fields: [field("place", "Place", "text", { hint: "Portugal" }), field("names", "Names to check", "list")],
    more: [DEPTH, field("industry", "Industry"), field("assume", "Assumptions, one on each line", "lines", { hint: "customers=40000" })],
  },
  hotels: {
    label: "Compare hotels",
    about: "Hotels ranked by price, rating, amenities and reviews.",
    action: "Compare",
    fields: [needed("place", "Place", "text", "Lisbon"), needed("check_in", "Check-in", "date"), needed("check_out", "Check-out", "date"), field("adults", "Adults", "number", { hint: "2" }),
      field("stars", "Stars, at least", "number"), field("budget", "Budget a night", "text", { hint: "200 EUR" }), field("wants", "Amenities", "list", { hint: "spa, pool" })],
    more: [field("children", "Children's ages", "numbers"), field("rooms", "Rooms", "number"), field("shortlist", "Your shortlist", "file"), field("reviews", "Your reviews", "file"), field("prices", "Earlier prices", "file"),
      COLUMNS, SCALE, DATE_ORDER, LANGUAGE],
    inOwnLanguage: true,
  },
  trip: {
    label: "Plan a trip",
    about: "Visas, hotels, dining, transit and sights in one dossier, with a total.",
    action: "Plan",
    fields: [needed("trip.destination", "Destination", "text", "Lisbon, Portugal"), needed("trip.arrive", "Arrive", "date"), needed("trip.depart", "Depart", "date"),
      needed("trip.travellers.passports", "Passports", "list", "US, Spain"), field("trip.travellers.adults", "Adults", "number", { hint: "2" }), field("trip.travellers.dietary_needs", "Diets", "list", DIETS)],
    more: [field("trip.travellers.children", "Children's ages", "numbers"), field("trip.currency", "Currency", "text", { hint: "EUR" }), field("trip.hotels.budget", "Hotel budget a night"), field("trip.dining.cuisines", "Cuisines", "list"),
      field("trip.hotels.rooms", "Rooms", "number"), field("trip.arrive_at", "Arriving at", "text", { hint: "The town's airport" }), field("trip.transit.time", "Time of arrival", "time"), LANGUAGE],
    inOwnLanguage: true,
  },
  dining: {
    label: "Find restaurants",
    about: "Restaurants, with their hours, prices and diets.",
    action: "Find",
    more: [LANGUAGE],
    inOwnLanguage: true,
    fixed: { kind: "agent", agent: "dining" },
    fields: [needed("payload.place", "Place", "text", "Lisbon"), field("payload.time", "When", "datetime-local"), field("payload.party_size", "People", "number", { hint: "2" }), field("payload.cuisines", "Cuisines", "list"),
      field("payload.dietary_needs", "Diets", "list", DIETS), field("payload.budget", "Budget each", "text", { hint: "40EUR" }), field("payload.neighbourhoods", "Neighbourhoods", "list"), field("payload.wishes", "Other wishes")],
  },
  visas: {
    label: "Look up a visa",
    about: "Whether a passport needs a visa, and for how long it may stay.",
    action: "Look up",
    more: [LANGUAGE],
    inOwnLanguage: true,
    fixed: { kind: "agent", agent: "visas" },
    fields: [needed("payload.passport", "Passports", "list", "US, Spain"), needed("payload.destination", "Destination", "text", "Japan"), field("payload.days", "Days", "number")],
  },
  transit: {
    label: "Find a route",
    about: "Routes by public transport, in local time.",
    action: "Find routes",
    more: [LANGUAGE],
    inOwnLanguage: true,
    fixed: { kind: "agent", agent: "transit" },
    fields: [needed("payload.journeys.0.from", "From", "text"), needed("payload.journeys.0.to", "To", "text"), field("payload.place", "Town"), field("payload.time", "When", "datetime-local")],
  },
  reviews: {
    label: "Rank by reviews",
    about: "Ranks venues by the reviews in a spreadsheet, or a CSV or JSON file.",
    action: "Rank",
    fields: [needed("file", "A file with the columns hotel, text and rating", "file")],
    more: [COLUMNS, SCALE, LANGUAGE],
    inOwnLanguage: true,
  },
  prices: {
    label: "Track prices",
    about: "Adds hotel prices to the history, and shows how they have moved.",
    action: "Add",
    fields: [needed("file", "A file with the columns hotel, date and price", "file"), field("currency", "Currency", "text", { hint: "EUR" })],
    more: [COLUMNS, DATE_ORDER, LANGUAGE],
    inOwnLanguage: true,
  },
};
