//! Engines' conventions for which way is up.

/// An engine's up axis and handedness. It decides where the poles are, which way is east, and how a
/// model is oriented.
///
/// | | For | North pole | Latitude 0, longitude 0 | Longitude +90 outside | inside | A model's up, forward |
/// | --- | --- | --- | --- | --- | --- | --- |
/// | [`Y_UP_RIGHT_HANDED`](Self::Y_UP_RIGHT_HANDED) | Bevy, Godot | +Y | +Z | +X | -X | +Y, -Z |
/// | [`Y_UP_LEFT_HANDED`](Self::Y_UP_LEFT_HANDED) | Unity | +Y | +Z | -X | +X | +Y, +Z |
/// | [`Z_UP_RIGHT_HANDED`](Self::Z_UP_RIGHT_HANDED) | Earth-centred axes | +Z | +X | +Y | -Y | +Z, +X |
/// | [`Z_UP_LEFT_HANDED`](Self::Z_UP_LEFT_HANDED) | Unreal | +Z | +X | -Y | +Y | +Z, +X |
///
/// -Z is a camera's forward in Bevy and Godot. A glTF model faces +Z, so negate its heading.
///
/// ```
/// use planetoid::{Axes, Planet};
///
/// let earth = Planet::new(6_371_008.8)?.with_axes(Axes::Z_UP_RIGHT_HANDED);
/// assert_eq!(earth.north_pole(), [0.0, 0.0, 6_371_008.8]);
/// # Ok::<(), planetoid::Error>(())
/// ```
#[doc(alias("handedness", "coordinate_system"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Axes(Convention);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[expect(clippy::enum_variant_names, reason = "these are the stored names")]
enum Convention {
    #[default]
    YUpRightHanded,
    YUpLeftHanded,
    ZUpRightHanded,
    ZUpLeftHanded,
}

impl Axes {
    /// Bevy and Godot. The default.
    pub const Y_UP_RIGHT_HANDED: Self = Self(Convention::YUpRightHanded);
    /// Unity.
    pub const Y_UP_LEFT_HANDED: Self = Self(Convention::YUpLeftHanded);
    /// The axes of Earth-centred data. The planet is still a sphere, so a WGS84 position reads
    /// up to 0.2° and 15 km off.
    pub const Z_UP_RIGHT_HANDED: Self = Self(Convention::ZUpRightHanded);
    /// Unreal.
    pub const Z_UP_LEFT_HANDED: Self = Self(Convention::ZUpLeftHanded);

    pub(super) fn is_y_up(self) -> bool {
        matches!(self.0, Convention::YUpRightHanded | Convention::YUpLeftHanded)
    }

    pub(super) fn is_right_handed(self) -> bool {
        matches!(self.0, Convention::YUpRightHanded | Convention::ZUpRightHanded)
    }
}
