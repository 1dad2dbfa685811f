//! The one list of all pair tests, and the switch from a search at run time to code that is compiled
//! for its test.

use super::PairTest;
use super::ball::{Ball, FixedRadius, ShortBall};
use super::cone::{Cones, Facing};
use super::ray::{Along, Rays};
use crate::neighbors::metric::Metric;
use crate::simd::{Element, Lanes, Register, Task, dispatch};
use crate::{Backend, Real};

/// Part of a search that can run with any test, on any back end. `run` must be `#[inline(always)]`.
pub(crate) trait SearchTask<T: Real> {
    type Output;
    /// Whether it finds the nearest k, and so is not compiled for tests whose
    /// [`PairTest::OPTIONS`] leave that out.
    const FINDS_NEAREST: bool;
    /// Whether it can be given a ray.
    const TAKES_RAYS: bool = true;

    /// `L` has as many lanes as a leaf has points.
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output;
}

/// Any of the pair tests.
#[derive(Clone, Copy)]
pub(crate) enum AnyTest<'a, T> {
    Ball,
    ShortBall,
    FixedRadiusOnSurface(FixedRadius<T, true>),
    FixedRadiusInSpace(FixedRadius<T, false>),
    Cone(&'a Cones<'a, T>),
    ShortCone(&'a Cones<'a, T>),
    Ray(&'a Rays<'a, T>),
}

impl<T: Element> AnyTest<'_, T> {
    /// The quickest test for a search with one radius, and no radii, masks or `nearest`.
    pub fn for_fixed_radius(backend: Backend, metric: &Metric<T>, radius: T) -> Self {
        match dispatch(backend, ExactSquareLimit { metric, radius }) {
            Some(square) if metric.on_surface() => {
                Self::FixedRadiusOnSurface(FixedRadius { square })
            }
            Some(square) => Self::FixedRadiusInSpace(FixedRadius { square }),
            None if metric.is_short(|| radius.into()) => Self::ShortBall,
            None => Self::Ball,
        }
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
            Self::ShortCone(cones) if const { !J::FINDS_NEAREST } => {
                dispatch(backend, WithTest { task, test: Facing { cones, ball: ShortBall } })
            }
            Self::Cone(cones) | Self::ShortCone(cones) => {
                dispatch(backend, WithTest { task, test: Facing { cones, ball: Ball } })
            }
            Self::Ray(rays) if const { J::TAKES_RAYS } => {
                dispatch(backend, WithTest { task, test: Along(rays) })
            }
            Self::Ray(_) => unreachable!("the call has refused rays"),
        }
    }
}

impl<T> AnyTest<'_, T> {
    /// Whether it is a test that passes every pair if the reach is infinite.
    pub fn is_ball(&self) -> bool {
        matches!(self, Self::Ball | Self::ShortBall)
    }
}

/// A [`SearchTask`] and its test, as a task for a back end.
struct WithTest<J, P> {
    task: J,
    test: P,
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
