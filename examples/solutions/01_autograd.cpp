// Solution to lesson 1.
//
// With = in place of +=, the gradient is half of what it should be. The loss is times(y, y), so y
// is owed two equal gradients, and the second overwrites the first.
//
// Without the tanh, two layers are one linear map. No plane separates the points of exclusive or,
// so the best answer is 0.5 for all four, which misses each by 0.5 and costs 0.25.

#define main run_lesson
#include "../01_autograd.cpp"
#undef main

Number* overwriting_times(TinyTape& tape, Number* a, Number* b) {
  Number* y = tape.number(a->value * b->value);
  tape.record([=] {
    a->gradient = y->gradient * b->value;
    b->gradient = y->gradient * a->value;
  });
  return y;
}

int main() {
  TinyTape tape;
  Number* y = tape.number(3);
  tape.backward(overwriting_times(tape, y, y));
  std::printf("d y^2 / d y at 3 is 6, but this tape says %g\n", y->gradient);

  course::Claims claims;
  claims.check(y->gradient == 3, "overwriting loses half of the gradient");
  const double loss = train_network([](Tape& /*tape*/, Variable x) { return x; }).losses.back();
  claims.check(std::abs(loss - 0.25) < 1e-3, "a linear network sticks at 0.25");
  return claims.exit_status();
}
