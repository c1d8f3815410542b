mod census;
mod digest;
mod side;

pub use census::Census;
