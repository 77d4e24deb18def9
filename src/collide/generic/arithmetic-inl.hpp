// Arithmetic for code that is written once for the type `Real`, which is either a double or Lanes, a vector register
// of doubles. Such code has no branch on a Real: it works out both sides, and picks one with where(). Its
// `Epoch` is the EpochParameters or, where each lane holds another system, an EpochLanes, whose numbers are Lanes too.
//
// A compiler must see a function once for each instruction set that it is compiled for. So the files in this folder
// have no include guard and no includes, and are included inside a namespace: carom::scalar for ordinary code, and one
// of Highway's for each instruction set. Every sum has a fixed order, which is part of the definition of the motion.

[[gnu::always_inline]] inline double where(bool condition, double yes, double no) { return condition ? yes : no; }
[[gnu::always_inline]] inline double minimum(double a, double b) { return std::min(a, b); }
[[gnu::always_inline]] inline double maximum(double a, double b) { return std::max(a, b); }
[[gnu::always_inline]] inline double magnitude(double value) { return std::abs(value); }
[[gnu::always_inline]] inline double square_root(double value) { return std::sqrt(value); }

/// Whether it pays to skip work whose result is `wanted` in no lane. For one double it does; Lanes always go on.
[[gnu::always_inline]] inline bool can_skip(bool wanted) { return !wanted; }
/// Whether the condition holds in any lane. It guards work that is seldom needed.
[[gnu::always_inline]] inline bool anywhere(bool condition) { return condition; }

/// The type of a comparison's result.
template <class Real>
using Condition = decltype(Real() < Real());

/// Code for two dimensions may use either 2 or 3 components: a third that is zero changes no result.
template <class Real, std::size_t Dimensions>
using Vector = std::array<Real, Dimensions>;

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Vector<Real, Dimensions> operator+(const Vector<Real, Dimensions>& a,
                                                                 const Vector<Real, Dimensions>& b) {
  if constexpr (Dimensions == 2) {
    return {a[0] + b[0], a[1] + b[1]};
  } else {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }
}

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Vector<Real, Dimensions> operator-(const Vector<Real, Dimensions>& a,
                                                                 const Vector<Real, Dimensions>& b) {
  if constexpr (Dimensions == 2) {
    return {a[0] - b[0], a[1] - b[1]};
  } else {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  }
}

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Vector<Real, Dimensions> operator*(const Vector<Real, Dimensions>& a, Real factor) {
  if constexpr (Dimensions == 2) {
    return {a[0] * factor, a[1] * factor};
  } else {
    return {a[0] * factor, a[1] * factor, a[2] * factor};
  }
}

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Vector<Real, Dimensions> where(Condition<Real> condition, Vector<Real, Dimensions> yes,
                                                             const Vector<Real, Dimensions>& no) {
  for (std::size_t axis = 0; axis < Dimensions; ++axis) yes[axis] = where(condition, yes[axis], no[axis]);
  return yes;
}

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real dot(const Vector<Real, Dimensions>& a, const Vector<Real, Dimensions>& b) {
  Real sum = a[0] * b[0];
  for (std::size_t axis = 1; axis < Dimensions; ++axis) sum = sum + a[axis] * b[axis];
  return sum;
}

template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real squared_norm(const Vector<Real, Dimensions>& a) {
  return dot(a, a);
}

/// The squared length of the cross product.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real squared_cross(const Vector<Real, Dimensions>& a, const Vector<Real, Dimensions>& b) {
  const Real z = a[0] * b[1] - a[1] * b[0];
  if constexpr (Dimensions == 2) {
    return z * z;
  } else {
    return squared_norm(Vector<Real, 3>{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], z});
  }
}

/// The nearest whole number, plus the whole number `offset`, in two operations.
template <class Real>
[[gnu::always_inline]] inline Real nearest_whole_plus(Real value, double offset) {
  return (value + rounding_bias<double>)-(rounding_bias<double> - offset);
}
