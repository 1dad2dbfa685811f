//! The meshes of the land and the sea. The land is in tiles, so that a crater changes only a few.

use std::ops::Range;

use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use planetoid::{Planet, Region, Terrain, Vec3s};

use crate::{
    globe::{Globe, WATER},
    models::Paint,
};

/// The cells along a tile's side, which must divide a terrain's resolution.
const TILE_CELLS: u32 = 32;
pub const CRATER_RADIUS: f32 = 16.0;
const CRATER_DEPTH: f32 = 7.0;
/// No crater goes below this height, so none can reach the centre of a little planet.
const BEDROCK: f32 = -50.0;

/// Digs a crater at this point.
#[derive(Event)]
pub struct Dig(pub Vec3);

/// The samples of the land that an entity draws.
#[derive(Component)]
pub struct Tile(Region);

pub fn spawn(
    mut commands: Commands,
    globe: Res<Globe>,
    paint: Res<Paint>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    for tile in tiles(&globe.land) {
        let mesh = meshes.add(land_mesh(&globe, &tile)?);
        commands.spawn((Tile(tile), Mesh3d(mesh), paint.material()));
    }
    let water = materials.add(Color::from(WATER));
    for tile in tiles(&globe.sea) {
        let (mesh, _) = mesh(&globe.planet, &globe.sea, &tile)?;
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(water.clone())));
    }
    Ok(())
}

pub fn dig(
    dig: On<Dig>,
    mut globe: ResMut<Globe>,
    mut tiles: Query<(&Tile, &mut Mesh3d)>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let bowl = |_, from_center: f32, height: f32| {
        (height - CRATER_DEPTH * (1.0 - (from_center / CRATER_RADIUS).powi(2))).max(BEDROCK)
    };
    let Globe { planet, land, .. } = &mut *globe;
    let changed = land.edit(planet, dig.0, CRATER_RADIUS, bowl)?;
    for (Tile(tile), mut mesh) in &mut tiles {
        if changed.iter().any(|region| overlap(region, tile)) {
            mesh.0 = meshes.add(land_mesh(&globe, tile)?);
        }
    }
    Ok(())
}

/// Tiles that meet share the samples along their edge.
fn tiles(terrain: &Terrain<f32>) -> impl Iterator<Item = Region> {
    let across = terrain.grid().resolution() / TILE_CELLS;
    let samples = |tile: u32| tile * TILE_CELLS..(tile + 1) * TILE_CELLS + 1;
    (0..6 * across * across).map(move |tile| Region {
        face: tile / across / across,
        rows: samples(tile / across % across),
        columns: samples(tile % across),
    })
}

fn overlap(a: &Region, b: &Region) -> bool {
    let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
    a.face == b.face && meet(&a.rows, &b.rows) && meet(&a.columns, &b.columns)
}

fn land_mesh(globe: &Globe, tile: &Region) -> Result<Mesh> {
    let (mesh, vertices) = mesh(&globe.planet, &globe.land, tile)?;
    let linear = |(_, color): (f32, Srgba)| LinearRgba::from(color).to_f32_array();
    let colors: Vec<_> = globe.survey(&vertices)?.into_iter().map(linear).collect();
    Ok(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors))
}

/// A tile's mesh, and its vertices.
fn mesh(planet: &Planet<f32>, terrain: &Terrain<f32>, tile: &Region) -> Result<(Mesh, Vec3s<f32>)> {
    let side = terrain.grid().resolution() + 1;
    let (mut vertices, mut heights) = (Vec3s::new(), Vec::new());
    for row in tile.rows.clone() {
        for column in tile.columns.clone() {
            let sample = ((tile.face * side + row) * side + column) as usize;
            vertices.push(terrain.direction(sample).ok_or("the tile is off the terrain")?);
            heights.push(terrain.heights()[sample]);
        }
    }
    let mut normals = Vec3s::new();
    planet.ground(terrain, &vertices, &mut Vec::new(), &mut normals)?;
    planet.set_heights(&mut vertices, &heights)?;

    let (width, mut indices) = (TILE_CELLS + 1, Vec::new());
    for row in 0..TILE_CELLS {
        for at in (0..TILE_CELLS).map(|column| row * width + column) {
            indices.extend([at, at + 1, at + width + 1, at, at + width + 1, at + width]);
        }
    }
    // An inverted planet is seen from the other side, and Bevy culls back faces.
    if planet.is_inverted() {
        indices.reverse();
    }

    let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(&vertices))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, Vec::from_iter(&normals))
        .with_inserted_indices(Indices::U32(indices));
    Ok((mesh, vertices))
}
