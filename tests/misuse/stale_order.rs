use planetoid::{NeighborIndex, Planet, Vec3s};

fn main() {
    let planet = Planet::new(1.0_f32).unwrap();
    let points = Vec3s::<f32>::new();
    let mut index = NeighborIndex::new(&planet, &points).unwrap();
    let order = index.order();
    index.rebuild(&planet, &points).unwrap();
    println!("{order:?}");
}
