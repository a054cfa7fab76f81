// A function of each kind that Rust's two manglings spell differently.
use std::fmt;
use std::hint::black_box;

mod shapes {
    pub struct Grid<T>(pub Vec<T>);
    pub struct Point(pub i64);
    impl<T: Copy> Grid<T> {
        pub fn first(&self) -> T { self.0[0] }
    }
    impl Point {
        pub fn norm(&self) -> i64 { self.0 * self.0 }
    }
    pub trait Area {
        fn area(&self) -> i64;
        fn twice(&self) -> i64 { 2 * self.area() }
    }
    impl Area for Point {
        fn area(&self) -> i64 { self.0 }
    }
}

mod elsewhere {
    impl crate::shapes::Point {
        pub fn far(&self) -> i64 { self.0 + 7 }
    }
    impl<T> crate::shapes::Area for [T] {
        fn area(&self) -> i64 { self.len() as i64 }
    }
}

use shapes::*;

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result { write!(out, "{}", self.0) }
}

#[inline(always)]
fn halve<T: Into<i64>>(value: T) -> i64 { black_box(value).into() / 2 }

fn apply<F: Fn(i64) -> i64>(function: F) -> i64 { function(black_box(3)) }

fn main() {
    let point = Point(black_box(4));
    let sum = point.norm() + point.far() + point.twice() + [1u8, 2][..].area() + apply(|x| x + 1) + halve(8i32);
    println!("{} {} {}", point, sum, Grid(vec![1u32]).first());
}
