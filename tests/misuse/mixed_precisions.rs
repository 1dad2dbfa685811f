use planetoid::{Planet, Vec3s};

fn main() {
    let planet = Planet::new(1.0_f32).unwrap();
    let points = Vec3s::<f64>::new();
    planet.heights(&points, &mut Vec::<f32>::new()).unwrap();
}
