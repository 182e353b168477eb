//! Charts: drawn for a page, and spelt out for text.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};

use super::xml::escape;
use crate::domain::{Bar, Chart, Figure, Series};

const WIDTH: f64 = 600.;
const HEIGHT: f64 = 180.;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BARS: usize = 40;
/// The longest bar of a chart in text, in characters.
const LONGEST_BAR: f64 = 20.;

fn points(chart: &Chart) -> impl Iterator<Item = &(NaiveDate, f64)> {
    chart.series.iter().flat_map(|series| &series.points)
}

fn peak(chart: &Chart) -> f64 {
    points(chart).map(|(_, value)| *value).fold(1., f64::max)
}

/// A line for each series, as in `tea: 2021-03 ▁▂▅█ 2026-02`.
pub fn bars(chart: &Chart) -> Vec<String> {
    let line = |Series { name, points }: &Series| {
        let [from, to] = [points.first()?, points.last()?].map(|(day, _)| day.format("%Y-%m"));
        let bars = points.chunks(points.len().div_ceil(MOST_BARS)).map(|run| {
            let mean = run.iter().map(|(_, value)| value).sum::<f64>() / run.len() as f64;
            BARS[((mean / peak(chart) * 8.) as usize).min(7)]
        });
        Some(format!("{name}: {from} {} {to}", bars.collect::<String>()))
    };
    chart.series.iter().filter_map(line).collect()
}

pub fn figure(chart: &Chart) -> String {
    let days = || points(chart).map(|(day, _)| *day);
    let (Some(first), Some(last), peak) = (days().min(), days().max(), peak(chart)) else {
        return String::new();
    };
    let x =
        |day: NaiveDate| (day - first).num_days() as f64 / (last - first).num_days().max(1) as f64 * WIDTH;
    let y = |value: f64| HEIGHT - value / peak * HEIGHT;
    let (mut drawn, mut legend) = (String::new(), String::new());
    for value in [0., peak / 2., peak] {
        let y = y(value);
        let _ = write!(
            drawn,
            "<path class=\"grid\" d=\"M0 {y}H{WIDTH}\"/><text x=\"-6\" y=\"{y}\" dy=\"4\" text-anchor=\"end\">{value:.0}</text>"
        );
    }
    let is_short = (last - first).num_days() < 730;
    if is_short {
        for (day, anchor) in [(first, "start"), (last, "end")] {
            let _ = write!(
                drawn,
                "<text x=\"{:.0}\" y=\"{}\" text-anchor=\"{anchor}\">{day}</text>",
                x(day),
                HEIGHT + 18.
            );
        }
    } else {
        let years = (first.year() + 1..=last.year()).step_by((last.year() - first.year()) as usize / 10 + 1);
        for new_year in years.filter_map(|year| NaiveDate::from_yo_opt(year, 1)) {
            let _ = write!(
                drawn,
                "<text x=\"{:.0}\" y=\"{}\" text-anchor=\"middle\">{}</text>",
                x(new_year),
                HEIGHT + 18.,
                new_year.year()
            );
        }
    }
    for (number, series) in chart.series.iter().enumerate() {
        let line: Vec<_> =
            series.points.iter().map(|(day, value)| format!("{:.1},{:.1}", x(*day), y(*value))).collect();
        let _ = write!(drawn, "<polyline class=\"series-{number}\" points=\"{}\"/>", line.join(" "));
        let _ = write!(legend, " <span class=\"series-{number}\">━ {}</span>", escape(&series.name));
    }
    let title = escape(&chart.title);
    format!(
        "<figure class=\"chart\"><svg viewBox=\"-44 -10 660 218\" role=\"img\" aria-label=\"{title}\">{drawn}</svg>\
         <figcaption>{title}{legend}</figcaption></figure>"
    )
}

/// As in `rooms 12 for, 3 against; value 1 for, 4 against`.
pub fn tallies(bars: &[Bar], template: &str) -> String {
    bars.iter().map(|bar| format!("{} {}", bar.label, counts(bar, template))).collect::<Vec<_>>().join("; ")
}

fn counts(bar: &Bar, template: &str) -> String {
    crate::domain::fill(template, &[("positive", &bar.positive), ("negative", &bar.negative)])
}

pub fn bar_figure(title: &str, bars: &[Bar], template: &str) -> String {
    let longest = bars.iter().map(|bar| f64::from(bar.positive) + f64::from(bar.negative)).fold(1., f64::max);
    let rows = bars.iter().map(|bar @ Bar { label, positive, negative }| {
        let [green, red] = [positive, negative].map(|count| f64::from(*count) / longest * 100.);
        format!(
            "<div><span>{}</span><svg viewBox=\"0 0 100 10\" preserveAspectRatio=\"none\" aria-hidden=\"true\"><rect class=\"for\" width=\"{green:.1}\" height=\"10\"/>\
             <rect class=\"against\" x=\"{green:.1}\" width=\"{red:.1}\" height=\"10\"/></svg><span>{}</span></div>",
            escape(label),
            counts(bar, template)
        )
    });
    format!(
        "<figure class=\"bars\"><figcaption>{}</figcaption>{}</figure>",
        escape(title),
        rows.collect::<String>()
    )
}

fn share_of_largest(figure: &Figure, all: &[Figure]) -> f64 {
    let largest = all.iter().map(|figure| figure.value).fold(f64::MIN_POSITIVE, f64::max);
    (figure.value / largest).clamp(0., 1.)
}

/// A line for each, as in `█████ Varde: 410 m`.
pub fn figure_lines(figures: &[Figure]) -> Vec<String> {
    let line = |figure: &Figure| {
        let length = (share_of_largest(figure, figures) * LONGEST_BAR).round() as usize;
        let bar = if length == 0 { "▏".to_owned() } else { "█".repeat(length) };
        format!("{bar} {}: {}", figure.label, figure.text)
    };
    figures.iter().map(line).collect()
}

pub fn figure_bars(title: &str, figures: &[Figure]) -> String {
    let rows = figures.iter().map(|figure| {
        format!(
            "<div><span>{}</span><svg viewBox=\"0 0 100 10\" preserveAspectRatio=\"none\" aria-hidden=\"true\">\
             <rect class=\"for\" width=\"{:.1}\" height=\"10\"/></svg><span>{}</span></div>",
            escape(&figure.label),
            share_of_largest(figure, figures) * 100.,
            escape(&figure.text)
        )
    });
    format!(
        "<figure class=\"bars figures\"><figcaption>{}</figcaption>{}</figure>",
        escape(title),
        rows.collect::<String>()
    )
}
