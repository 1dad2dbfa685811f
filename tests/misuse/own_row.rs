#[derive(Clone, Copy)]
struct Health(f32);

impl planetoid::Row for Health {
    type Scalar = f32;
    const WIDTH: usize = 1;

    fn get_part(&self, _: usize, _: planetoid::buffers::rows::Private) -> f32 {
        self.0
    }
}

fn main() {}
