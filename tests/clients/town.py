"""The travel services and a seller's page, for the invented town of Varde. All of it is synthetic."""

import json
from http.server import BaseHTTPRequestHandler

SERVICES = ["PHOTON", "OVERPASS", "WIKIVOYAGE", "SERPAPI", "TRIVAGO", "MOTIS", "PASSPORT_INDEX", "COMMONS"]
ZONE = {"name": "Stop", "tz": "Europe/Copenhagen"}
RIDE = {
    "mode": "BUS",
    "from": ZONE,
    "to": ZONE,
    "startTime": "2099-03-05T09:00Z",
    "endTime": "2099-03-05T09:30Z",
}
PLANS = "<title>Crate</title><h2>Small</h2><p>$20 / month</p><h2>Large</h2><p>$40 / month</p>"


def hotel(name, lat, night):
    return {
        "name": name,
        "gps_coordinates": {"latitude": lat, "longitude": 8.48},
        "rate_per_night": {"extracted_lowest": night},
        "amenities": ["Pet-friendly"],
    }


def place(name, kind):
    properties = {"name": name, "osm_value": kind, "country": "Denmark", "countrycode": "DK"}
    return {"geometry": {"coordinates": [8.48, 55.62]}, "properties": properties}


def restaurant(name, **tags):
    return {
        "type": "node",
        "lat": 55.621,
        "lon": 8.48,
        "tags": {"amenity": "restaurant", "name": name, **tags},
    }


class Town(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        ride = RIDE | {end: RIDE[end].replace("Z", ":00Z") for end in ["startTime", "endTime"]}
        found = place("Varde Airfield", "aerodrome") if "Airport" in self.path else place("Varde", "city")
        replies = {
            "/api": {"features": [found]},
            "/api/interpreter": {
                "elements": [restaurant("Okse"), restaurant("Grøn", **{"diet:vegan": "yes"})]
            },
            "/search.json": {"properties": [hotel("Plain", 55.63, 110), hotel("Grand", 55.64, 400)]},
            "/api/v6/plan": {"itineraries": [{"legs": [ride]}]},
            "/plans": PLANS,
        }
        reply = replies.get(self.path.split("?")[0])
        if reply is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if reply is PLANS else "application/json")
        self.end_headers()
        return self.wfile.write((reply if reply is PLANS else json.dumps(reply)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
