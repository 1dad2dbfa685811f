//! Cells, terrain, rays, sight and scattering.

mod arguments;
mod cells;
mod consistency;
mod first_visible;
mod maps;
mod rays;
mod scatter;
mod scene;
mod terrain;
