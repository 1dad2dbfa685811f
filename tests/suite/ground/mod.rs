//! Cells, terrain, rays, sight and scattering.

mod arguments;
mod cells;
mod consistency;
mod maps;
mod rays;
mod scatter;
mod scene;
mod terrain;
