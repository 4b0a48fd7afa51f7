#include <emulator.hpp>

#include "cuda/schedules.hpp"
#include "support/test.hpp"

using emulator::Order;

void in_each_schedule(const std::function<void()>& checks) {
  for (const Order order : {Order::forward, Order::reverse, Order::random}) {
    CAPTURE(order);
    const emulator::Scope scope({.order = order});
    checks();
  }
}
