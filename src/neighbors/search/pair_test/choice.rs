//! The one list of all pair tests, and the switch from a search at run time to code that is compiled
//! for its test.

use super::PairTest;
use super::ball::{Ball, FixedRadius, ShortBall};
use crate::neighbors::metric::Metric;
use crate::simd::{Element, Lanes, Register, Task, dispatch};
use crate::{Backend, Real};

/// Part of a search that can run with any test, on any back end. `run` must be `#[inline(always)]`.
pub(crate) trait SearchTask<T: Real> {
    type Output;
    /// Whether it finds the nearest k, and so is not compiled for tests whose
    /// [`PairTest::OPTIONS`] leave that out.
    const FINDS_NEAREST: bool;

    /// `L` has as many lanes as a leaf has points.
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output;
}

/// Any of the pair tests.
#[derive(Clone, Copy)]
pub(crate) enum AnyTest<T> {
    Ball,
    ShortBall,
    FixedRadiusOnSurface(FixedRadius<T, true>),
    FixedRadiusInSpace(FixedRadius<T, false>),
}

impl<T: Element> AnyTest<T> {
    /// The quickest test for a search with one radius, and no radii, masks or `nearest`.
    pub fn for_fixed_radius(backend: Backend, metric: &Metric<T>, radius: T) -> Self {
        match dispatch(backend, ExactSquareLimit { metric, radius }) {
            Some(square) if metric.on_surface() => {
                Self::FixedRadiusOnSurface(FixedRadius { square })
            }
            Some(square) => Self::FixedRadiusInSpace(FixedRadius { square }),
            None => Self::for_reach(metric, || radius.into()),
        }
    }

    /// The quickest test for any search but `nearest`. `longest` gives the most that a pair's reach
    /// can be.
    pub fn for_reach(metric: &Metric<T>, longest: impl FnOnce() -> f64) -> Self {
        if metric.is_short(longest) { Self::ShortBall } else { Self::Ball }
    }

    /// Runs `task` with this test on `backend`.
    #[inline(always)]
    pub fn dispatch<J: SearchTask<T>>(self, backend: Backend, task: J) -> J::Output {
        match self {
            Self::FixedRadiusOnSurface(test) if const { !J::FINDS_NEAREST } => {
                dispatch(backend, WithTest { task, test })
            }
            Self::FixedRadiusInSpace(test) if const { !J::FINDS_NEAREST } => {
                dispatch(backend, WithTest { task, test })
            }
            Self::ShortBall if const { !J::FINDS_NEAREST } => {
                dispatch(backend, WithTest { task, test: ShortBall })
            }
            Self::Ball
            | Self::ShortBall
            | Self::FixedRadiusOnSurface(_)
            | Self::FixedRadiusInSpace(_) => dispatch(backend, WithTest { task, test: Ball }),
        }
    }
}

impl<T> AnyTest<T> {
    /// Whether it is a test that passes every pair if the reach is infinite.
    pub fn is_ball(&self) -> bool {
        matches!(self, Self::Ball | Self::ShortBall)
    }
}

/// A [`SearchTask`] and its test, as a task for a back end.
pub(super) struct WithTest<J, P> {
    pub task: J,
    pub test: P,
}

impl<T: Real, J: SearchTask<T>, P: PairTest<T>> Task<T> for WithTest<J, P> {
    type Output = J::Output;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> J::Output {
        self.task.run::<R::Leaf, P>(token, self.test)
    }
}

struct ExactSquareLimit<'a, T> {
    metric: &'a Metric<T>,
    radius: T,
}

impl<T: Real> Task<T> for ExactSquareLimit<'_, T> {
    type Output = Option<T>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Option<T> {
        self.metric.exact_square_limit::<R::Leaf>(token, self.radius)
    }
}
