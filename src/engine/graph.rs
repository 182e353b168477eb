//! The steps of one mission, and which of them may run. Pure: it neither runs nor stores anything.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Finished, StepResult, StepSpec};
use crate::domain::{Cause, Failure, Outcome, Report, StepStatus};
use crate::store::StepRow;

/// A step's position: that of the step which added it, then its own number. Sorting gives the
/// declared order, with each step followed by all that it added.
pub type Place = Vec<u32>;

#[derive(Debug, Clone)]
pub struct Node {
    pub spec: StepSpec,
    pub result: Option<Arc<StepResult>>,
    started: bool,
}

/// A step that waits for nothing more.
pub struct Ready {
    pub place: Place,
    pub spec: StepSpec,
    /// The results that it waited for.
    pub earlier: Vec<Finished>,
}

#[derive(Debug, Clone, Default)]
pub struct Graph {
    nodes: BTreeMap<Place, Node>,
    places: HashMap<String, Place>,
}

impl FromIterator<StepRow<StepSpec, StepResult>> for Graph {
    fn from_iter<I: IntoIterator<Item = StepRow<StepSpec, StepResult>>>(rows: I) -> Self {
        let mut graph = Self::default();
        for StepRow { place, spec, result, sources } in rows {
            graph.insert(place, spec, result.map(|result| Arc::new(StepResult { sources, ..result })));
        }
        graph
    }
}

impl Graph {
    fn insert(&mut self, place: Place, spec: StepSpec, result: Option<Arc<StepResult>>) {
        self.places.insert(spec.path.clone(), place.clone());
        self.nodes.insert(place, Node { spec, started: result.is_some(), result });
    }

    /// Adds `steps` below `parent`, or none of them if one's path is taken.
    pub fn add(&mut self, parent: &[u32], steps: Vec<StepSpec>) -> Outcome<Vec<(Place, StepSpec)>> {
        let mut paths = std::collections::HashSet::new();
        if let Some(twin) =
            steps.iter().find(|step| self.places.contains_key(&step.path) || !paths.insert(&step.path))
        {
            return Err(Failure::new(Cause::Invalid, format!("two steps are named {}", twin.path)));
        }
        let placed: Vec<_> =
            (0..).zip(steps).map(|(number, step)| ([parent, &[number]].concat(), step)).collect();
        for (place, step) in &placed {
            self.insert(place.clone(), step.clone(), None);
        }
        Ok(placed)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.nodes.values()
    }

    /// The step at `place`, and all that it added.
    fn family<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = (&'a Place, &'a Node)> {
        self.nodes.range::<Place, _>(place..).take_while(move |(other, _)| other.starts_with(place))
    }

    /// The results that `spec` waits for, once they are all there.
    fn inputs(&self, spec: &StepSpec) -> Option<Vec<Finished>> {
        let mut inputs = BTreeMap::new();
        for need in &spec.needs {
            for (place, node) in self.family(self.places.get(need)?) {
                inputs.insert(place, (&node.spec.kind, node.result.as_ref()?));
            }
        }
        Some(
            inputs
                .into_values()
                .map(|(kind, result)| Finished { kind: kind.clone(), result: Arc::clone(result) })
                .collect(),
        )
    }

    /// Marks the first step that is ready as started, and returns it with its inputs.
    pub fn start_next(&mut self) -> Option<Ready> {
        let mut waiting = self.nodes.iter().filter(|(_, node)| !node.started);
        let next = waiting.find_map(|(place, node)| {
            self.inputs(&node.spec).map(|earlier| Ready {
                place: place.clone(),
                spec: node.spec.clone(),
                earlier,
            })
        })?;
        self.nodes.get_mut(&next.place)?.started = true;
        Some(next)
    }

    pub fn end(&mut self, place: &Place, result: Arc<StepResult>) {
        if let Some(node) = self.nodes.get_mut(place) {
            node.result = Some(result);
        }
    }

    /// The failure of a step that the mission cannot do without.
    pub fn fatal_failure(&self) -> Option<&Failure> {
        self.nodes()
            .filter(|node| !node.spec.optional)
            .find_map(|node| node.result.as_ref()?.failure.as_ref())
    }

    /// The first step that has not ended well enough to go on from.
    pub fn current(&self) -> Option<&StepSpec> {
        self.nodes().find(|node| !node.is_done()).map(|node| &node.spec)
    }

    pub fn phase(&self) -> &str {
        self.current().map_or("done", |spec| &spec.phase)
    }

    /// Each phase in order, and whether all its steps are done.
    pub fn phases(&self) -> Vec<(&str, bool)> {
        let mut phases: Vec<(&str, bool)> = Vec::new();
        for node in self.nodes() {
            match phases.iter_mut().find(|(phase, _)| *phase == node.spec.phase) {
                Some((_, done)) => *done &= node.is_done(),
                None => phases.push((&node.spec.phase, node.is_done())),
            }
        }
        phases
    }

    /// A step shares its part of the whole with the steps that it adds, so this never goes down.
    pub fn percent(&self) -> u8 {
        let mut children: HashMap<&[u32], f64> = HashMap::new();
        for parent in self.nodes.keys().filter_map(|place| Some(place.split_last()?.1)) {
            *children.entry(parent).or_default() += 1.0;
        }
        let shares = |place: &[u32]| children.get(place).unwrap_or(&0.0) + f64::from(!place.is_empty());
        let part =
            |place: &Place| (0..=place.len()).map(|depth| 1.0 / shares(&place[..depth])).product::<f64>();
        let done: f64 =
            self.nodes.iter().filter(|(_, node)| node.is_done()).map(|(place, _)| part(place)).sum();
        (done * 100.0 + 1e-6) as u8
    }

    pub fn report(&self) -> Option<&Report> {
        self.nodes().rev().find_map(|node| node.result.as_ref()?.report.as_ref())
    }
}

impl Node {
    fn is_done(&self) -> bool {
        self.result.as_ref().is_some_and(|result| self.spec.optional || result.status != StepStatus::Failed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(path: &str) -> StepSpec {
        StepSpec::new(path, path, path, ())
    }

    fn done() -> Arc<StepResult> {
        Arc::new(StepResult::new("", (), Vec::new()))
    }

    #[test]
    fn a_step_waits_for_what_its_needs_add_and_gets_results_in_declared_order() {
        let mut graph = Graph::default();
        graph.add(&[], vec![step("plan"), step("report").after([&step("plan")])]).unwrap();
        let plan = graph.start_next().unwrap().place;
        assert!(graph.start_next().is_none());
        graph.add(&plan, vec![step("a"), step("b")]).unwrap();
        graph.end(&plan, done());
        let (a, b) = (graph.start_next().unwrap().place, graph.start_next().unwrap().place);
        graph.end(&b, done());
        assert!(graph.start_next().is_none());
        graph.end(&a, done());
        let kinds: Vec<_> = graph.start_next().unwrap().earlier.into_iter().map(|input| input.kind).collect();
        assert_eq!(kinds, ["plan", "a", "b"]);
    }

    #[test]
    fn a_path_is_used_once() {
        let mut graph = Graph::default();
        assert!(graph.add(&[], vec![step("a"), step("a")]).is_err());
        assert_eq!(graph.nodes().count(), 0);
    }

    #[test]
    fn progress_never_goes_down_and_ends_at_100() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut graph, mut running, mut named, mut percent) = (Graph::default(), Vec::new(), 0, 0);
            graph.add(&[], vec![step("x"), step("y"), step("z").after([&step("x")])]).unwrap();
            loop {
                running.extend(std::iter::from_fn(|| graph.start_next()).map(|ready| ready.place));
                if running.is_empty() {
                    break;
                }
                let place = running.swap_remove(random.usize(..running.len()));
                let added = if named < 20 { random.usize(..4) } else { 0 };
                graph.add(&place, (named..named + added).map(|n| step(&n.to_string())).collect()).unwrap();
                named += added;
                graph.end(&place, done());
                assert!(graph.percent() >= percent, "seed {seed}");
                percent = graph.percent();
            }
            assert_eq!((percent, graph.phase()), (100, "done"), "seed {seed}");
        }
    }
}
