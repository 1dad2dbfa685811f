//! The stored form of a grid, which is checked when it is loaded.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::CubeGrid;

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
