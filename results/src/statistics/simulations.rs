//! The rules for verdicts, tried on seeded times whose true ratios are known.

use irweigh_subject::{Cache, Measurement, Timing};

use super::*;
use crate::{Module, Origin, SubjectResult};

/// Two timings whose true ratio is `ratio`, on a machine whose speed swings by half between
/// generations, with 3% of noise of their own and now and then an outlier.
fn simulated(random: &mut fastrand::Rng, generations: usize, ratio: f64) -> [Timing; 2] {
    let speeds: Vec<f64> = (0..generations).map(|_| 1.0 + random.f64() / 2.0).collect();
    [ratio, 1.0].map(|cost| {
        let mut noisy = |speed: &f64| {
            let noise = (0..3).map(|_| random.f64() - 0.5).sum::<f64>() * 0.06;
            let outlier = if random.u32(..25) == 0 { 1.4 } else { 1.0 };
            cost * speed * (1.0 + noise) * outlier
        };
        let mut timing = Timing::new("walk", 1, speeds.iter().map(&mut noisy).collect());
        timing.series = Some(1);
        timing
    })
}

fn compare([a, b]: &[Timing; 2], comparisons: usize) -> Comparison {
    let estimate = |timing| Estimate::of(Samples::of(timing, 1)).unwrap();
    Comparison::of(estimate(a), estimate(b), comparisons).unwrap()
}

#[test]
fn intervals_hold_the_truth_and_twins_are_seldom_called_different() {
    let mut random = fastrand::Rng::with_seed(1);
    for generations in [5, 8, 20] {
        let all: Vec<_> =
            (0..1000).map(|_| compare(&simulated(&mut random, generations, 1.0), 10)).collect();
        let holding = all.iter().filter(|each| each.ratio.ln().abs() <= each.reach.unwrap());
        assert!((930..=980).contains(&holding.count()), "{generations}");
        assert!(all.iter().filter(|each| each.verdict.is_clear()).count() <= 3);
    }
}

#[test]
fn pairing_finds_what_the_machines_swings_would_hide() {
    let mut pair = simulated(&mut fastrand::Rng::with_seed(2), 40, 1.05);
    let paired = compare(&pair, 10);
    assert!(paired.verdict == Verdict::Higher && (1.03..1.07).contains(&paired.ratio));
    pair[0].series = Some(2);
    assert_eq!(compare(&pair, 10).verdict, Verdict::Unresolved);
}

#[test]
fn among_many_comparisons_a_difference_must_stand_out_more() {
    let pair = simulated(&mut fastrand::Rng::with_seed(3), 12, 1.05);
    let verdicts = [1, 100_000].map(|comparisons| compare(&pair, comparisons).verdict);
    assert_eq!(verdicts, [Verdict::Higher, Verdict::Unresolved]);
}

#[test]
fn few_runs_and_tiny_effects_are_never_clear() {
    let steady = |runs, ratio: f64| {
        let mut pair = [ratio, 1.0].map(|ns| Timing::new("walk", 1, vec![ns; runs]));
        pair.iter_mut().for_each(|timing| timing.series = Some(1));
        compare(&pair, 1)
    };
    assert_eq!(steady(1, 9.0).reach, None);
    assert_eq!(steady(3, 9.0).verdict, Verdict::Disjoint);
    assert_eq!(steady(9, 1.005).verdict, Verdict::Same);
}

#[test]
fn counts_differ_by_a_single_byte() {
    let verdict = |a, b| Comparison::of(Estimate::exact(a), Estimate::exact(b), 1).unwrap().verdict;
    assert_eq!([verdict(1e9, 1e9 + 1.0), verdict(7.0, 7.0)], [Verdict::Lower, Verdict::Equal]);
}

/// Normal noise of this deviation, in the logarithm.
fn normal(random: &mut fastrand::Rng, generations: usize, deviation: f64) -> Timing {
    let mut sample = |_| ((0..12).map(|_| random.f64() - 0.5).sum::<f64>() * deviation).exp();
    in_series((0..generations).map(&mut sample).collect())
}

fn in_series(samples_ns: Vec<f64>) -> Timing {
    let mut timing = Timing::new("walk", 1, samples_ns);
    timing.series = Some(1);
    timing
}

#[test]
fn the_lowest_of_nine_equals_beats_another_in_one_run_of_100() {
    const RUNS: usize = 4000;
    let mut random = fastrand::Rng::with_seed(4);
    let mut has_false_alarm = || {
        let mut module = Module::new("m");
        for name in 0..9 {
            let mut measurement = Measurement::default();
            measurement.timings.push(normal(&mut random, 9, 0.05));
            let mut subject = SubjectResult::new(name.to_string(), Origin::Outside);
            subject.measurements.push(measurement);
            module.subjects.push(subject);
        }
        let timings = module.subjects.iter().map(|subject| &subject.measurements[0].timings[0]);
        let times: Vec<_> = timings.filter_map(Metric::time_of).collect();
        let best = lowest(&times).unwrap();
        let against_best = |&time| Comparison::of(time, best, module.comparisons()).unwrap();
        times.iter().map(against_best).any(|each| each.verdict.is_clear())
    };
    let false_alarms = (0..RUNS).filter(|_| has_false_alarm()).count();
    assert!(false_alarms <= RUNS / 100, "{false_alarms}");
}

#[test]
fn stopping_at_a_precision_keeps_the_intervals_coverage() {
    const RUNS: usize = 1000;
    let mut random = fastrand::Rng::with_seed(5);
    let mut holding = 0;
    let deviations = [0.008, 0.011, 0.015];
    for deviation in deviations.repeat(RUNS) {
        let all = [(); 2].map(|()| normal(&mut random, 100, deviation));
        let after = |generations: usize| {
            compare(&all.each_ref().map(|side| in_series(side.samples_ns[..generations].into())), 1)
        };
        let mut widths = vec![1.0; FEWEST_TO_TRUST - 1];
        while !is_precise(&widths, 0.01) && widths.len() < 100 {
            widths.push(after(widths.len() + 1).half_width().unwrap());
        }
        let last = after(widths.len());
        holding += usize::from(last.ratio.ln().abs() <= last.reach.unwrap());
    }
    let coverage = holding as f64 / (RUNS * deviations.len()) as f64;
    assert!(coverage >= 0.94, "{coverage}");
}

#[test]
fn samples_that_do_not_overlap_are_never_left_unresolved() {
    let verdict = |a: &[f64], b: &[f64]| {
        compare(&[in_series(a.to_vec()), in_series(b.to_vec())], 500).verdict
    };
    let fast = [10.0, 11.0, 19.0, 10.0, 12.0];
    assert_eq!(verdict(&[100.0, 190.0, 60.0, 110.0, 300.0], &fast), Verdict::Higher);
    assert_eq!(verdict(&fast, &[20.0, 40.0, 21.0, 33.0, 20.0]), Verdict::Disjoint);
    assert_eq!(verdict(&fast, &[18.0, 40.0, 21.0, 33.0, 20.0]), Verdict::Unresolved);
}

/// Two hot timings whose ratio on a quiet machine is `ratio`. Two generations in five are slowed by
/// up to 30%, and then have more noise, which is `unequal` times as much for the first side.
fn disturbed(random: &mut fastrand::Rng, ratio: f64, unequal: f64) -> [Timing; 2] {
    let mut slowdown = |_| if random.u32(..5) < 2 { random.f64() * 0.3 } else { 0.0 };
    let slowdowns: Vec<f64> = (0..12).map(&mut slowdown).collect();
    [(ratio, unequal), (1.0, 1.0)].map(|(cost, share)| {
        let sample = |&slowdown: &f64| {
            let noise = normal(random, 1, f64::hypot(0.01, 0.3 * slowdown)).samples_ns[0];
            cost * (1.0 + share * slowdown) * noise
        };
        let mut timing = in_series(slowdowns.iter().map(sample).collect());
        timing.cache = Some(Cache::Hot);
        timing
    })
}

#[test]
fn weighting_by_quiet_keeps_the_coverage_and_raises_no_false_alarms() {
    let mut random = fastrand::Rng::with_seed(6);
    let all: Vec<_> = (0..2000).map(|_| compare(&disturbed(&mut random, 1.0, 1.0), 10)).collect();
    let holding = all.iter().filter(|each| each.ratio.ln().abs() <= each.reach.unwrap()).count();
    assert!((1860..=1960).contains(&holding), "{holding}");
    assert!(all.iter().filter(|each| each.verdict.is_clear()).count() <= 4);
}

#[test]
fn disturbed_generations_hardly_move_a_hot_ratio() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut weighted = Vec::new();
    let mut unweighted = Vec::new();
    for _ in 0..200 {
        let mut pair = disturbed(&mut random, 1.05, 2.0);
        weighted.push(compare(&pair, 10).ratio);
        pair.iter_mut().for_each(|timing| timing.cache = None);
        unweighted.push(compare(&pair, 10).ratio);
    }
    assert!((1.045..1.06).contains(&median(&weighted)), "{}", median(&weighted));
    assert!(median(&unweighted) > 1.07);
}
