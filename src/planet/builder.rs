//! Making a planet, and reading its settings back.

use super::rotation::{basis, normalize};
use super::{Axes, Planet, finite};
use crate::driver::Context;
use crate::math::Sphere;
use crate::real::Bits;
use crate::{Backend, Error, Real, Threads};

/// # Making a planet
impl<T: Real> Planet<T> {
    /// A planet at the origin, unrotated and at rest, lived on from outside.
    ///
    /// # Errors
    /// If `radius` is not positive and finite, or if its square overflows or underflows. In `f32`,
    /// that is beyond about 1e±19.
    pub fn new(radius: T) -> Result<Self, Error> {
        let [zero, one] = [0.0, 1.0].map(T::from);
        Error::unless(
            radius > zero && radius.into().is_finite(),
            "radius",
            "positive and finite",
            radius,
        )?;
        let square = (radius * radius).into();
        Error::unless(
            square >= T::TINY && square.is_finite(),
            "radius",
            "of a size that can be squared",
            radius,
        )?;
        let rotation = [zero, zero, zero, one];
        let sphere = Sphere {
            radius,
            center: [zero; 3],
            velocity: [zero; 3],
            angular_velocity: [zero; 3],
            basis: [[one, zero, zero], [zero, one, zero], [zero, zero, one]],
            rotation,
            rotated: false,
            y_up: true,
            hand: one,
            face: one,
        };
        let context = Context { sphere, backend: Backend::best(), threads: Threads::Auto };
        Ok(Self { context, axes: Axes::default(), rotation })
    }

    /// The same planet with its centre at `center`.
    ///
    /// # Errors
    /// If `center` is not finite.
    pub fn with_center(mut self, center: impl Into<[T; 3]>) -> Result<Self, Error> {
        self.context.sphere.center = finite("center", center.into())?;
        Ok(self)
    }

    /// The same planet turned by a quaternion x, y, z, w, which takes planet space to world space.
    /// It need not be of unit length. Poles and meridians turn with the planet.
    ///
    /// # Errors
    /// If `rotation` is zero or not finite.
    pub fn with_rotation(mut self, rotation: impl Into<[T; 4]>) -> Result<Self, Error> {
        let rotation = finite("rotation", rotation.into())?;
        let zero = T::default();
        Error::unless(rotation != [zero; 4], "rotation", "other than zero", rotation)?;
        self.rotation = rotation;
        self.context.sphere.rotation = normalize(rotation).map(T::from_f64);
        self.context.sphere.basis = basis(rotation);
        self.context.sphere.rotated = rotation[..3] != [zero; 3];
        Ok(self)
    }

    /// The same planet, spinning. The direction of `angular_velocity` is the axis in world space,
    /// and its length is the rate in radians per unit of time. [`Self::at`] and the conversions of
    /// velocities use it.
    ///
    /// # Errors
    /// If `angular_velocity` is not finite.
    #[doc(alias = "spin")]
    pub fn with_angular_velocity(
        mut self,
        angular_velocity: impl Into<[T; 3]>,
    ) -> Result<Self, Error> {
        self.context.sphere.angular_velocity = finite("angular_velocity", angular_velocity.into())?;
        Ok(self)
    }

    /// The same planet with its centre moving at `velocity`. [`Self::at`] and the conversions of
    /// velocities use it.
    ///
    /// # Errors
    /// If `velocity` is not finite.
    pub fn with_velocity(mut self, velocity: impl Into<[T; 3]>) -> Result<Self, Error> {
        self.context.sphere.velocity = finite("velocity", velocity.into())?;
        Ok(self)
    }

    /// The same planet under another engine's convention.
    #[must_use]
    pub fn with_axes(mut self, axes: Axes) -> Self {
        self.axes = axes;
        self.context.sphere.y_up = axes.is_y_up();
        self.context.sphere.hand = T::from(if axes.is_right_handed() { 1.0 } else { -1.0 });
        self
    }

    /// The same planet lived on from inside, so that up is toward the centre. This is not a toggle:
    /// an inverted planet stays inverted.
    #[doc(alias("hollow", "inside"))]
    #[must_use]
    pub fn inverted(mut self) -> Self {
        self.context.sphere.face = T::from(-1.0);
        self
    }

    /// The same planet with another choice of the threads that its calls use.
    #[must_use]
    pub fn with_threads(mut self, threads: Threads) -> Self {
        self.context.threads = threads;
        self
    }

    /// The same planet with its calls run on `backend`.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn with_backend(mut self, backend: Backend) -> Result<Self, Error> {
        Error::unless(
            backend.is_supported(),
            "backend",
            "one that this processor supports",
            backend,
        )?;
        self.context.backend = backend;
        Ok(self)
    }

    /// The distance from the centre to the surface.
    pub fn radius(&self) -> T {
        self.context.sphere.radius
    }

    /// The centre, in world space.
    pub fn center(&self) -> [T; 3] {
        self.context.sphere.center
    }

    /// The unit quaternion x, y, z, w that takes planet space to world space.
    pub fn rotation(&self) -> [T; 4] {
        self.context.sphere.rotation
    }

    /// The axis of spin in world space, with a length in radians per unit of time.
    pub fn angular_velocity(&self) -> [T; 3] {
        self.context.sphere.angular_velocity
    }

    /// The velocity of the centre.
    pub fn velocity(&self) -> [T; 3] {
        self.context.sphere.velocity
    }

    /// The convention for poles, east and models.
    pub fn axes(&self) -> Axes {
        self.axes
    }

    /// Whether people live on the inside.
    pub fn is_inverted(&self) -> bool {
        self.context.sphere.face < T::default()
    }

    /// Which threads calls may use.
    pub fn threads(&self) -> Threads {
        self.context.threads
    }

    /// The instruction set that calls run on.
    pub fn backend(&self) -> Backend {
        self.context.backend
    }
}
