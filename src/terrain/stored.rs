//! The stored form of a terrain, which is checked when it is loaded.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Terrain;
use crate::Real;
use crate::buffers::push;

/// Only the heights are stored. Everything else is computed from them on loading.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Terrain", deny_unknown_fields)]
struct StoredTerrain<Heights> {
    resolution: u32,
    heights: Heights,
}

/// A `Vec` that gives an error if memory runs out while it loads. A plain `Vec` would abort.
struct FallibleVec<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for FallibleVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(FallibleVecVisitor(PhantomData))
    }
}

struct FallibleVecVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for FallibleVecVisitor<T> {
    type Value = FallibleVec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence of heights")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<FallibleVec<T>, A::Error> {
        let mut values = Vec::new();
        while let Some(value) = sequence.next_element()? {
            push(&mut values, value).map_err(A::Error::custom)?;
        }
        Ok(FallibleVec(values))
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
        let stored = StoredTerrain::<FallibleVec<T>>::deserialize(deserializer)?;
        Self::from_heights(stored.resolution, &stored.heights.0).map_err(D::Error::custom)
    }
}
