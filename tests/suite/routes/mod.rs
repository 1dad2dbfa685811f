//! Flow fields.

mod accuracy;
mod arguments;
mod consistency;
mod scene;
mod walkers;
