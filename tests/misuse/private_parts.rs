use planetoid::{Real, Row};

fn of_a_precision<T: Real>() -> (f64, T) {
    (T::ULP, T::from_id(1))
}

fn of_a_row<R: Row>(row: R) -> R::Scalar {
    row.part(0)
}

fn main() {}
