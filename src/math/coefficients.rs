//! Minimax polynomials. Written by `tools/coefficients.py`: edit that, not this.

use super::polynomial::Polynomial;

/// `2 asin(c / 2) = c P(c²)`: the angle under a chord `c`, for `c²` in [0, 2].
#[rustfmt::skip]
pub(super) const ARC: Polynomial = Polynomial {
    // Worst absolute error before rounding: 1.1e-07
    single: &[
        1.0,
        0.0416597271224794,
        0.004738086843718215,
        0.0005673610816904917,
        0.00027463011323086185,
        -6.953442479124972e-05,
        2.7202958935145565e-05,
    ],
    // Worst absolute error before rounding: 9.1e-17
    double: &[
        1.0,
        0.041666666666763136,
        0.0046874999953769965,
        0.0006975447274079793,
        0.00011867864584781623,
        2.1852773274105362e-05,
        4.216533250737809e-06,
        9.090086073046948e-07,
        5.93516435436437e-08,
        2.164675254826119e-07,
        -1.9854889697934493e-07,
        1.8137707350111364e-07,
        -1.1701284183582863e-07,
        5.694012749301775e-08,
        -1.9822020065759056e-08,
        4.740952102507044e-09,
        -6.961873199800704e-10,
        4.869379851125228e-11,
    ],
};

/// `atan(t) = t P(t²)`, for `t` in [0, 1].
#[rustfmt::skip]
pub(super) const ARCTANGENT: Polynomial = Polynomial {
    // Worst absolute error before rounding: 4.9e-08
    single: &[
        1.0,
        -0.3333165903609625,
        0.19962704042629073,
        -0.1397658251086354,
        0.09794235636768114,
        -0.05777360463434839,
        0.02304014596699058,
        -0.004355408435847243,
    ],
    // Worst absolute error before rounding: 7.0e-17
    double: &[
        1.0,
        -0.33333333333306026,
        0.1999999999687725,
        -0.14285714148926462,
        0.11111107896834849,
        -0.0909086210356834,
        0.07691842698131236,
        -0.06663377211573158,
        0.05865080388957014,
        -0.0519397010314035,
        0.0454602734572201,
        -0.03814145197167751,
        0.02938324831942697,
        -0.01975594235515761,
        0.010975911104862528,
        -0.004742182530546504,
        0.0014741100714284552,
        -0.0002906988228485616,
        2.715532188034674e-05,
    ],
};

/// `sin(d) = d P(d²)`, for `d` in [-45, 45] degrees.
#[rustfmt::skip]
pub(super) const SINE: Polynomial = Polynomial {
    // Worst absolute error before rounding: 1.8e-09
    single: &[
        0.017453292519943295,
        -8.860953051894119e-07,
        1.3493822314688808e-11,
        -9.617871884028193e-17,
    ],
    // Worst absolute error before rounding: 1.6e-18
    double: &[
        0.017453292519943295,
        -8.860961557012945e-07,
        1.3496016231605259e-11,
        -9.788384854052082e-17,
        4.141266413516283e-22,
        -1.1467511384908724e-27,
        2.2155983108498332e-33,
    ],
};

/// `cos(d) = P(d²)`, for `d` in [-45, 45] degrees.
#[rustfmt::skip]
pub(super) const COSINE: Polynomial = Polynomial {
    // Worst absolute error before rounding: 3.2e-08
    single: &[
        1.0,
        -0.00015230838937874128,
        3.86536140651783e-09,
        -3.843559339365309e-14,
    ],
    // Worst absolute error before rounding: 5.1e-17
    double: &[
        1.0,
        -0.0001523087098933527,
        3.8663238515478265e-09,
        -3.92583198089232e-14,
        2.1354935902316908e-19,
        -7.227344602371617e-25,
        1.648554150002107e-30,
    ],
};

/// `atanh(z) / z = P(z²)`, for `z` in [-1/16, 1/16].
#[rustfmt::skip]
pub(super) const INVERSE_TANH: Polynomial = Polynomial {
    // Worst absolute error before rounding: 3.3e-10
    single: &[
        1.0,
        0.3333323897376284,
        0.2007796999027823,
    ],
    // Worst absolute error before rounding: 1.5e-19
    double: &[
        1.0,
        0.3333333333333351,
        0.199999999993671,
        0.1428571503090778,
        0.11110728349838433,
        0.09180061407598919,
    ],
};
