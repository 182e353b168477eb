//! Lines and departures from a GTFS feed. Its files are streamed, since a city's may hold gigabytes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{Read, Seek};

use chrono::{DateTime, Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use zip::ZipArchive;

use crate::domain::{Board, Departure, Timetable, Zone, folded, shorten};

/// The most that one file of the feed may unpack to.
const MOST_BYTES: u64 = 4 << 30;
const LONGEST_ROW: usize = 1 << 20;
const DEPARTURES: usize = 8;
const DAY: u32 = 86_400;

struct Stop {
    id: String,
    name: String,
    /// The folded name with a space at each end, so that a search within it matches only whole words.
    words: String,
    parent: String,
}

/// A call of a trip at one of the stops that were asked about.
struct Halt {
    board: usize,
    stop: String,
    /// Seconds after the start of its service day, which may run past 24 hours.
    at: u32,
    sequence: u32,
}

#[derive(Default)]
struct Trip {
    halts: Vec<Halt>,
    /// When it leaves its first stop.
    starts: Option<u32>,
    /// The sequence number of its last stop, from which nothing departs.
    last: u32,
    /// If `frequencies.txt` repeats the trip, as every ten minutes, these are the times at which each run starts.
    repeats: Vec<u32>,
}

pub fn timetable(
    feed: impl Read + Seek,
    stops: &[String],
    from: Option<NaiveDateTime>,
    now: DateTime<Utc>,
) -> Result<Timetable, String> {
    let mut feed = Feed(ZipArchive::new(feed).map_err(|_| "it is not a zip file".to_owned())?);
    let mut table = Timetable::default();
    feed.rows("agency", true, ["agency_name", "agency_timezone"], |[name, zone]| {
        if table.zone.is_empty() {
            (table.agency, table.zone) = (shorten(name, 100), shorten(zone, 60));
        }
    })?;
    let from = from.unwrap_or_else(|| Zone::named(&table.zone).unwrap_or_default().local(now).naive_local());
    let days = [from.date() - Days::new(1), from.date(), from.date() + Days::new(1)];
    let (services, covers) = feed.services(days)?;
    table.covers = covers;
    table.boards = stops.iter().map(|asked| Board { asked: asked.clone(), ..Board::default() }).collect();
    let wanted = feed.stops(&mut table.boards)?;
    let trips = feed.trips_at(&wanted)?;
    let mut routes = HashMap::new();
    feed.rows("routes", true, ["route_id", "route_short_name", "route_long_name"], |[id, short, long]| {
        routes.insert(id.to_owned(), shorten(if short.is_empty() { long } else { short }, 60));
    })?;
    let mut found = vec![(BTreeSet::new(), BTreeSet::new()); stops.len()];
    feed.rows(
        "trips",
        true,
        ["trip_id", "route_id", "service_id", "trip_headsign"],
        |[id, route, service, headsign]| {
            let (Some(trip), Some(line)) = (trips.get(id), routes.get(route)) else { return };
            for halt in trip.halts.iter().filter(|halt| halt.sequence < trip.last) {
                let (lines, departures) = &mut found[halt.board];
                lines.insert(line.clone());
                let after_start = halt.at.saturating_sub(trip.starts.unwrap_or_default());
                let times = trip
                    .repeats
                    .iter()
                    .map(|start| start + after_start)
                    .chain(trip.repeats.is_empty().then_some(halt.at));
                for (day, _) in days.iter().zip(&services).filter(|(_, running)| running.contains(service)) {
                    let times = times
                        .clone()
                        .map(|seconds| day.and_time(NaiveTime::MIN) + TimeDelta::seconds(seconds.into()));
                    for time in times.filter(|time| *time >= from).take(DEPARTURES) {
                        departures.insert(Departure {
                            time,
                            line: line.clone(),
                            headsign: shorten(headsign, 80),
                            stop: halt.stop.clone(),
                        });
                    }
                }
            }
        },
    )?;
    for (board, (lines, departures)) in table.boards.iter_mut().zip(found) {
        board.lines = lines.into_iter().collect();
        board.departures = departures.into_iter().take(DEPARTURES).collect();
    }
    Ok(table)
}

fn seconds(time: &str) -> Option<u32> {
    let mut parts = time.split(':').map(|part| part.parse::<u16>().ok().map(u32::from));
    Some(parts.next()?? * 3_600 + parts.next()?? * 60 + parts.next().flatten().unwrap_or_default())
        .filter(|seconds| *seconds < 7 * DAY)
}

struct Feed<R>(ZipArchive<R>);

type Covered = Option<(NaiveDate, NaiveDate)>;

impl<R: Read + Seek> Feed<R> {
    /// Calls `each` with those `columns` of every row. A column that the file lacks is empty.
    fn rows<const N: usize>(
        &mut self,
        name: &str,
        is_needed: bool,
        columns: [&str; N],
        mut each: impl FnMut([&str; N]),
    ) -> Result<(), String> {
        let name = format!("{name}.txt");
        let entries = self.0.len();
        let is_it = |place: &usize| {
            self.0.by_index_raw(*place).is_ok_and(|file| {
                file.name_raw()
                    .rsplit(|byte| *byte == b'/')
                    .next()
                    .is_some_and(|own| own.eq_ignore_ascii_case(name.as_bytes()))
            })
        };
        let Some(place) = (0..entries).find(is_it) else {
            return if is_needed { Err(format!("it has no {name}")) } else { Ok(()) };
        };
        let damaged = |error: &dyn std::fmt::Display| format!("its {name} cannot be read ({error})");
        let file = self.0.by_index(place).map_err(|error| damaged(&error))?;
        if file.size() > MOST_BYTES {
            return Err(damaged(&too_large()));
        }
        let mut reader = csv::ReaderBuilder::new().flexible(true).trim(csv::Trim::All).from_reader(Bounded {
            file,
            read: 0,
            row: 0,
        });
        let head = reader.byte_headers().map_err(|error| damaged(&error))?;
        let places =
            columns.map(|column| head.iter().position(|cell| cell.eq_ignore_ascii_case(column.as_bytes())));
        let mut row = csv::ByteRecord::new();
        while reader.read_byte_record(&mut row).map_err(|error| damaged(&error))? {
            reader.get_mut().row = 0;
            let cells = places.map(|place| {
                let bytes = place.and_then(|place| row.get(place)).unwrap_or_default();
                std::str::from_utf8(bytes)
                    .map_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0, Into::into)
            });
            each(cells.each_ref().map(|cell| &**cell));
        }
        Ok(())
    }

    /// The services that run on each of `days`, and the span of days that the feed covers.
    fn services(&mut self, days: [NaiveDate; 3]) -> Result<([HashSet<String>; 3], Covered), String> {
        let mut running: [HashSet<String>; 3] = Default::default();
        let mut dates = BTreeSet::new();
        let date = |text: &str| NaiveDate::parse_from_str(text, "%Y%m%d").ok();
        let columns = [
            "service_id",
            "start_date",
            "end_date",
            "monday",
            "tuesday",
            "wednesday",
            "thursday",
            "friday",
            "saturday",
            "sunday",
        ];
        self.rows("calendar", false, columns, |[service, start, end, week @ ..]| {
            let Some((start, end)) = date(start).zip(date(end)) else { return };
            dates.extend([start, end]);
            for (day, running) in days.iter().zip(&mut running) {
                if (start..=end).contains(day) && week[day.weekday().num_days_from_monday() as usize] == "1" {
                    running.insert(service.to_owned());
                }
            }
        })?;
        self.rows(
            "calendar_dates",
            false,
            ["service_id", "date", "exception_type"],
            |[service, on, exception]| {
                let Some(on) = date(on) else { return };
                let is_added = exception == "1";
                if is_added {
                    dates.insert(on);
                }
                for (_, running) in days.iter().zip(&mut running).filter(|(day, _)| **day == on) {
                    if is_added {
                        running.insert(service.to_owned());
                    } else {
                        running.remove(service);
                    }
                }
            },
        )?;
        Ok((running, dates.first().copied().zip(dates.last().copied())))
    }

    /// Finds the stops that each board asks for, and maps each stop's id to its boards and its name. A part of a name
    /// counts only if no stop has the whole name.
    fn stops(&mut self, boards: &mut [Board]) -> Result<HashMap<String, Vec<(usize, String)>>, String> {
        let mut all = Vec::new();
        self.rows("stops", true, ["stop_id", "stop_name", "parent_station"], |[id, name, parent]| {
            all.push(Stop {
                id: id.to_owned(),
                name: shorten(name, 100),
                words: format!(" {} ", folded(name)),
                parent: parent.to_owned(),
            });
        })?;
        let mut wanted = HashMap::<_, Vec<_>>::new();
        for (place, board) in boards.iter_mut().enumerate() {
            let asked = format!(" {} ", folded(&board.asked));
            let ids_where = |test: &dyn Fn(&Stop) -> bool| {
                all.iter().filter(|stop| test(stop)).map(|stop| &stop.id).collect::<HashSet<_>>()
            };
            let mut ids = ids_where(&|stop| stop.words == asked || stop.id == board.asked);
            if ids.is_empty() {
                ids = ids_where(&|stop| stop.words.contains(&asked));
            }
            let mut names = BTreeSet::new();
            for stop in all.iter().filter(|stop| ids.contains(&stop.id) || ids.contains(&stop.parent)) {
                names.insert(stop.name.clone());
                wanted.entry(stop.id.clone()).or_default().push((place, stop.name.clone()));
            }
            board.stops = names.into_iter().collect();
        }
        Ok(wanted)
    }

    /// The trips that pick passengers up at any of the `wanted` stops.
    fn trips_at(
        &mut self,
        wanted: &HashMap<String, Vec<(usize, String)>>,
    ) -> Result<HashMap<String, Trip>, String> {
        let mut trips = HashMap::<String, Trip>::new();
        let columns = ["trip_id", "stop_id", "departure_time", "stop_sequence", "pickup_type"];
        self.rows("stop_times", true, columns, |[trip, stop, time, sequence, pickup]| {
            // Pickup type 1 means that nobody may board here.
            if pickup == "1" {
                return;
            }
            let Some((boards, at)) = wanted.get(stop).zip(seconds(time)) else { return };
            let halts = boards.iter().map(|(board, name)| Halt {
                board: *board,
                stop: name.clone(),
                at,
                sequence: sequence.parse().unwrap_or_default(),
            });
            trips.entry(trip.to_owned()).or_default().halts.extend(halts);
        })?;
        self.rows(
            "stop_times",
            true,
            ["trip_id", "departure_time", "stop_sequence"],
            |[trip, time, sequence]| {
                if let Some(trip) = trips.get_mut(trip) {
                    trip.starts = trip.starts.into_iter().chain(seconds(time)).min();
                    trip.last = trip.last.max(sequence.parse().unwrap_or_default());
                }
            },
        )?;
        self.rows(
            "frequencies",
            false,
            ["trip_id", "start_time", "end_time", "headway_secs"],
            |[trip, start, end, headway]| {
                if let (Some(trip), Some(start), Some(end), Ok(headway @ 30..)) =
                    (trips.get_mut(trip), seconds(start), seconds(end), headway.parse())
                {
                    trip.repeats.extend(
                        (start..end).step_by(headway).take(3_000usize.saturating_sub(trip.repeats.len())),
                    );
                    trip.repeats.sort();
                }
            },
        )?;
        Ok(trips)
    }
}

/// Refuses a file, or a row of one, that unpacks to more than any feed needs.
struct Bounded<R> {
    file: R,
    read: u64,
    /// The bytes read since the last whole row. Line breaks cannot tell that, since a quoted cell may hold some.
    row: usize,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.read += length as u64;
        self.row += length;
        if self.read > MOST_BYTES {
            Err(std::io::Error::other(too_large()))
        } else if self.row > LONGEST_ROW {
            Err(std::io::Error::other("it has a row of over 1 MB"))
        } else {
            Ok(length)
        }
    }
}

fn too_large() -> String {
    format!("it unpacks to more than {} GB", MOST_BYTES >> 30)
}
