//! The stored forms, which are checked on the way in.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CubeGrid, Terrain};
use crate::Real;

#[derive(Serialize, Deserialize)]
#[serde(rename = "CubeGrid", deny_unknown_fields)]
struct StoredGrid {
    resolution: u32,
}

impl Serialize for CubeGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredGrid { resolution: self.resolution() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for CubeGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(StoredGrid::deserialize(deserializer)?.resolution).map_err(D::Error::custom)
    }
}

/// The samples alone: the rest is derived from them.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Terrain", deny_unknown_fields)]
struct StoredTerrain<'a, T: Clone> {
    resolution: u32,
    heights: Cow<'a, [T]>,
}

impl<T: Real + Serialize> Serialize for Terrain<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let resolution = self.grid().resolution();
        StoredTerrain { resolution, heights: self.heights().into() }.serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Terrain<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredTerrain::<T>::deserialize(deserializer)?;
        Self::from_heights(stored.resolution, &stored.heights).map_err(D::Error::custom)
    }
}
