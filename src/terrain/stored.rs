//! The stored forms, which are checked on the way in.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Real;
use crate::buffers::push;
use crate::{CubeGrid, Terrain};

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
struct StoredTerrain<Heights> {
    resolution: u32,
    heights: Heights,
}

/// A sequence that is an error if memory runs out as it loads, where a `Vec` would abort.
struct Loaded<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Loaded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Loader(PhantomData))
    }
}

struct Loader<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Loader<T> {
    type Value = Loaded<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence of heights")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Loaded<T>, A::Error> {
        let mut values = Vec::new();
        while let Some(value) = sequence.next_element()? {
            push(&mut values, value).map_err(A::Error::custom)?;
        }
        Ok(Loaded(values))
    }
}

impl<T: Real + Serialize> Serialize for Terrain<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let resolution = self.grid().resolution();
        StoredTerrain { resolution, heights: self.heights() }.serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Terrain<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredTerrain::<Loaded<T>>::deserialize(deserializer)?;
        Self::from_heights(stored.resolution, &stored.heights.0).map_err(D::Error::custom)
    }
}
