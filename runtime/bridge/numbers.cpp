// Integers of any width, and floats of any type.

#include "bridge.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

namespace {

constexpr llvm::RoundingMode nearest = llvm::RoundingMode::NearestTiesToEven;

// In the order of `Arithmetic` in src/mlir/numbers.rs.
enum class Arithmetic : uint32_t { Add, Subtract, Multiply, Divide, Remainder, Negate, SquareRoot };

APFloat valueOf(Attribute attribute) { return cast<FloatAttr>(attribute).getValue(); }

APFloat convert(APFloat value, const llvm::fltSemantics &format) {
  bool isInexact;
  value.convert(format, nearest, &isInexact);
  return value;
}

// Null if the type has no such NaN, sign or zero, on which LLVM would abort.
Attribute rounded(const APFloat &value, Type type) {
  const llvm::fltSemantics &format = cast<FloatType>(type).getFloatSemantics();
  if ((!value.isFinite() && !APFloat::semanticsHasNaN(format)) || (value.isZero() && !APFloat::semanticsHasZero(format)) ||
      (value.isNegative() && !value.isNaN() && !APFloat::semanticsHasSignedRepr(format)))
    return {};
  return FloatAttr::get(type, convert(value, format));
}

// The root of the significand as an integer, with a last bit that says whether it is exact.
APFloat squareRoot(const APFloat &value) {
  if (value.isNaN() || value.isZero() || value.isPosInfinity())
    return value;
  if (value.isNegative())
    return APFloat::getQNaN(value.getSemantics());
  APFloat wide = convert(value, APFloat::IEEEquad()), result(value.getSemantics());
  int exponent = ilogb(wide) - 112, shift = 128 + (exponent & 1);
  llvm::APSInt significand(256);
  bool isExact;
  scalbn(wide, -exponent, nearest).convertToInteger(significand, nearest, &isExact);
  APInt square = significand.shl(shift), root = square.sqrt();
  root -= (root * root).ugt(square);
  root = root.shl(1) + (root * root != square);
  llvm::consumeError(result.convertFromString("0x" + toString(root, 16, false) + "p" + llvm::itostr((exponent - shift) / 2 - 1), nearest).takeError());
  return result;
}

// An integer crosses as words of two's complement, the lowest first.
void give(const APInt &value, bool isUnsigned, Sink<uint64_t> sink) {
  unsigned width = llvm::alignTo(value.getBitWidth() + 1, 64);
  APInt wide = isUnsigned || value.getBitWidth() == 0 ? value.zext(width) : value.sext(width);
  llvm::for_each(ArrayRef(wide.getRawData(), wide.getNumWords()), sink);
}

APInt take(ArrayRef<uint64_t> words) { return APInt(64 * words.size(), words); }

} // namespace

extern "C" {

// Only for an integer, index or float type. A float gets these bits.
Attribute meliorate_number(Type type, ArrayRef<uint64_t> words) {
  APInt bits = take(words).sextOrTrunc(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  if (auto format = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(format.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

bool meliorate_int_value(Attribute attribute, int64_t *out) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer)
    return false;
  APInt value = integer.getValue();
  bool isUnsigned = integer.getType().isUnsignedInteger() || value.getBitWidth() == 0;
  if (isUnsigned ? value.getActiveBits() > 63 : value.getSignificantBits() > 64)
    return false;
  *out = isUnsigned ? value.getZExtValue() : value.getSExtValue();
  return true;
}

void meliorate_wide_int(Attribute attribute, Sink<uint64_t> sink) {
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    give(integer.getValue(), integer.getType().isUnsignedInteger(), sink);
}

// The rest are only for floats.

void meliorate_ieee_bits(Attribute attribute, Sink<uint64_t> sink) { give(valueOf(attribute).bitcastToAPInt(), true, sink); }

void meliorate_ieee_truncated(Attribute attribute, Sink<uint64_t> sink) {
  APFloat value = valueOf(attribute);
  if (!value.isFinite())
    return;
  llvm::APSInt integer(std::max(value.isZero() ? 0 : ilogb(value), 0) + 2, /*isUnsigned=*/false);
  bool isExact;
  value.convertToInteger(integer, llvm::RoundingMode::TowardZero, &isExact);
  give(integer, false, sink);
}

Attribute meliorate_ieee_from_int(Type type, ArrayRef<uint64_t> words) {
  APFloat value(cast<FloatType>(type).getFloatSemantics());
  APInt number = take(words);
  if (!number.isStrictlyPositive() && !rounded(APFloat(number.isZero() ? 0.0 : -1.0), type))
    return {};
  value.convertFromAPInt(number, /*IsSigned=*/true, nearest);
  return FloatAttr::get(type, value);
}

Attribute meliorate_ieee_rounded(Attribute attribute, Type type) { return rounded(valueOf(attribute), type); }

// Below, equal, above or unordered, as 0 to 3.
uint32_t meliorate_ieee_compare(Attribute left, Attribute right) { return valueOf(left).compare(valueOf(right)); }

// The formats of fewer than 16 bits lack some values. They compute in one so wide that rounding twice does no harm.
Attribute meliorate_ieee(Arithmetic arithmetic, Attribute left, Attribute right) {
  auto type = cast<FloatType>(cast<FloatAttr>(left).getType());
  const llvm::fltSemantics &format = type.getWidth() < 16 ? APFloat::IEEEquad() : type.getFloatSemantics();
  auto read = [&](Attribute own) { return type.getWidth() < 16 ? convert(valueOf(own), format) : valueOf(own); };
  APFloat value = read(left), other = read(right);
  switch (arithmetic) {
  case Arithmetic::Add: value.add(other, nearest); break;
  case Arithmetic::Subtract: value.subtract(other, nearest); break;
  case Arithmetic::Multiply: value.multiply(other, nearest); break;
  case Arithmetic::Divide: value.divide(other, nearest); break;
  case Arithmetic::Remainder: value.mod(other); break;
  case Arithmetic::Negate: value.changeSign(); break;
  case Arithmetic::SquareRoot: value = squareRoot(value); break;
  }
  return type.getWidth() < 16 ? rounded(value, type) : FloatAttr::get(type, value);
}

} // extern "C"
