// Each rank holds one row of a pool, and the last rank's is the best.

#include <iostream>
#include <topiccomment/cpu/cpu.hpp>
#include <topiccomment/mpi/session.hpp>
#include <topiccomment/search/search_shards.hpp>

namespace tc = topiccomment;

int main() {
  const tc::mpi::Session session;
  const auto row = static_cast<float>(session.world().rank());
  const float query = 1;
  const tc::VectorIndex shard(tc::Cpu(1), {&row, 1, 1});
  const auto hits = tc::search_shards(session.world(), shard, {&query, 1, 1});
  if (session.world().leads()) std::cout << "best row " << hits[0][0].row << '\n';
}
