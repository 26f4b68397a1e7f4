// A stub for the vector arithmetic of NVIDIA's samples. A project's own copy comes first.
#pragma once

#include "../common/basics.h"

// Each applies `part`, a macro of a field's name and of `with`, to the fields of a vector.
#define __WS_FIELDS2(part, with) {part(x, with), part(y, with)}
#define __WS_FIELDS3(part, with) {part(x, with), part(y, with), part(z, with)}
#define __WS_FIELDS4(part, with) {part(x, with), part(y, with), part(z, with), part(w, with)}
#define __WS_INFIX(field, symbol) a.field symbol b.field
#define __WS_CALL1(field, function) function(a.field)
#define __WS_CALL2(field, function) function(a.field, b.field)
#define __WS_SAME(field, value) value

#define __WS_VECTOR_OPERATOR(type, n, symbol)                                                 \
  __WS_BOTH type##n operator symbol(type##n a, type##n b) {                                   \
    return __WS_FIELDS##n(__WS_INFIX, symbol);                                                \
  }                                                                                           \
  __WS_BOTH type##n operator symbol(type##n a, type b) { return a symbol make_##type##n(b); } \
  __WS_BOTH type##n operator symbol(type a, type##n b) { return make_##type##n(a) symbol b; } \
  __WS_BOTH void operator symbol## = (type##n & a, type##n b) { a = a symbol b; }             \
  __WS_BOTH void operator symbol## = (type##n & a, type b) { a = a symbol b; }

#define __WS_VECTOR_MATH(type, n, least, greatest, sum)                                            \
  __WS_BOTH type##n make_##type##n(type value) { return __WS_FIELDS##n(__WS_SAME, value); }        \
  template <class _Vector>                                                                         \
  __WS_BOTH auto make_##type##n(_Vector a) -> decltype(type##n __WS_FIELDS##n(__WS_CALL1, type)) { \
    return __WS_FIELDS##n(__WS_CALL1, type);                                                       \
  }                                                                                                \
  __WS_VECTOR_OPERATOR(type, n, +)                                                                 \
  __WS_VECTOR_OPERATOR(type, n, -)                                                                 \
  __WS_VECTOR_OPERATOR(type, n, *)                                                                 \
  __WS_VECTOR_OPERATOR(type, n, /)                                                                 \
  __WS_BOTH type##n operator-(type##n a) { return __WS_FIELDS##n(__WS_CALL1, -); }                 \
  __WS_BOTH type##n least(type##n a, type##n b) { return __WS_FIELDS##n(__WS_CALL2, least); }      \
  __WS_BOTH type##n greatest(type##n a, type##n b) {                                               \
    return __WS_FIELDS##n(__WS_CALL2, greatest);                                                   \
  }                                                                                                \
  __WS_BOTH type##n clamp(type##n a, type##n low, type##n high) {                                  \
    return greatest(low, least(a, high));                                                          \
  }                                                                                                \
  __WS_BOTH type##n clamp(type##n a, type low, type high) {                                        \
    return clamp(a, make_##type##n(low), make_##type##n(high));                                    \
  }                                                                                                \
  __WS_BOTH type dot(type##n a, type##n b) { return a *= b, sum; }

#define __WS_VECTOR_FAMILY(type, least, greatest)                                             \
  __WS_BOTH type clamp(type a, type low, type high) { return greatest(low, least(a, high)); } \
  __WS_BOTH type##3 make_##type##3(type##2 a, type z = 0) { return {a.x, a.y, z}; }           \
  __WS_BOTH type##4 make_##type##4(type##3 a, type w = 0) { return {a.x, a.y, a.z, w}; }      \
  __WS_VECTOR_MATH(type, 2, least, greatest, a.x + a.y)                                       \
  __WS_VECTOR_MATH(type, 3, least, greatest, a.x + a.y + a.z)                                 \
  __WS_VECTOR_MATH(type, 4, least, greatest, a.x + a.y + a.z + a.w)
__WS_VECTOR_FAMILY(float, fminf, fmaxf)
__WS_VECTOR_FAMILY(int, min, max)
__WS_VECTOR_FAMILY(uint, min, max)

#define __WS_GEOMETRY(n)                                                               \
  __WS_BOTH float length(float##n a) { return sqrtf(dot(a, a)); }                      \
  __WS_BOTH float##n normalize(float##n a) { return a * rsqrtf(dot(a, a)); }           \
  __WS_BOTH float##n lerp(float##n a, float##n b, float t) { return a + t * (b - a); } \
  __WS_BOTH float##n floorf(float##n a) { return __WS_FIELDS##n(__WS_CALL1, floorf); } \
  __WS_BOTH float##n fabs(float##n a) { return __WS_FIELDS##n(__WS_CALL1, fabsf); }    \
  __WS_BOTH float##n fracf(float##n a) { return a - floorf(a); }
__WS_GEOMETRY(2)
__WS_GEOMETRY(3)
__WS_GEOMETRY(4)
__WS_BOTH float lerp(float a, float b, float t) { return a + t * (b - a); }
__WS_BOTH float fracf(float a) { return a - floorf(a); }
__WS_BOTH float3 reflect(float3 ray, float3 normal) { return ray - 2 * dot(ray, normal) * normal; }
__WS_BOTH float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
