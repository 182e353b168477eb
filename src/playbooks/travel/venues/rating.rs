//! How far a mean rating can be trusted, for hotels and restaurants alike.

use std::collections::HashSet;

use super::Venue;

/// Every venue starts with this many middling reviews, so that a few good ones cannot carry it far.
const PRIOR_REVIEWS: f64 = 10.;
/// Three stars of five.
const PRIOR_SHARE: f64 = 0.6;
/// A rating that does not say how many gave it is taken to rest on this many.
const UNCOUNTED: u64 = 5;

/// A mean from 0 to 1, lowered the fewer reviews it rests on. Having few reviews never raises it.
pub fn weighed(share: f64, count: f64) -> f64 {
    let drawn = (share * count + PRIOR_SHARE * PRIOR_REVIEWS) / (count + PRIOR_REVIEWS);
    drawn.min(share)
}

impl Venue {
    /// All its sources' ratings on one scale, each by its number of reviews.
    pub fn rating(&self) -> Option<f64> {
        let mut heard = HashSet::new();
        let mut count = 0.;
        let mut sum = 0.;
        for (sighting, rating) in self.all(|listing| listing.rating) {
            if heard.insert(&sighting.by) {
                let reviews = rating.count.unwrap_or(UNCOUNTED) as f64;
                count += reviews;
                sum += reviews * rating.share();
            }
        }
        (count > 0.).then(|| weighed(sum / count, count))
    }
}

#[test]
fn fewer_reviews_with_a_lower_mean_never_win() {
    assert!(weighed(1., 1.) < weighed(0.7, 40.) && weighed(0.6, 1.) < weighed(0.7, 40.));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..2_000 {
        let (share, count) = (0.2 + random.f64() * 0.7, f64::from(random.u32(1..500)));
        assert!(weighed(share, count) < weighed(share + 0.05, count + f64::from(random.u32(0..500))));
    }
}
