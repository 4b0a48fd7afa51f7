// The search, dense and sparse kernels of the best instruction set, against plain loops. It is
// built for processors that the tests' machine may not be, and prints the number of the set that it
// ran.

#ifdef EMULATE_X86
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <bit>
#include <cstdint>
#include <cstring>
// SIMDe 0.7.4 lacks these. Our masks are always of the first lanes.
#undef _mm512_maskz_loadu_ps
#undef _mm512_mask_storeu_ps
#define _mm512_maskz_cvtepu8_epi32 widen_first_lanes<std::uint8_t>
#define _mm512_maskz_cvtepu16_epi32 widen_first_lanes<std::uint16_t>
#define _mm512_maskz_loadu_ps load_first_lanes
#define _mm512_mask_storeu_ps store_first_lanes
inline __m512 load_first_lanes(unsigned mask, const float* from) {
  __m512 lanes{};
  std::memcpy(&lanes, from, 4 * std::countr_one(mask));
  return lanes;
}
inline void store_first_lanes(float* to, unsigned mask, __m512 lanes) {
  std::memcpy(to, &lanes, 4 * std::countr_one(mask));
}
template <class Narrow, class Vector>
__m512i widen_first_lanes(unsigned mask, Vector from) {
  Narrow narrow[16];
  std::memcpy(narrow, &from, sizeof narrow);
  std::uint32_t wide[16] = {};
  for (int lane = 0; lane < std::countr_one(mask & 0xffff); ++lane) wide[lane] = narrow[lane];
  return _mm512_loadu_si512(wide);
}

#define TOPICCOMMENT_X86(features)
#define TOPICCOMMENT_X86_HAS(feature) true
#endif

#include <cmath>
#include <iostream>
#include <numeric>

#include "topiccomment/cpu/matrix_product.hpp"
#include "topiccomment/cpu/search/score_search.hpp"
#include "topiccomment/cpu/search/searcher.hpp"
#include "topiccomment/cpu/sparse_product.hpp"
#include "topiccomment/eval/selftest/score_cases.hpp"
#include "topiccomment/eval/selftest/search_cases.hpp"

namespace {

namespace td = topiccomment::detail;

bool searches_exactly(const std::shared_ptr<td::cpu::Context>& context,
                      const td::SearchCase& test) {
  const td::SearchInputs in(test);
  std::vector<std::vector<topiccomment::Hit>> hits(test.queries);
  td::cpu::Searcher(context, {in.pool.view()}).search(in.queries.view(), in.options(), hits);
  return hits == td::brute_force(in.pool.view(), in.queries.view(), in.options());
}

bool multiplies_rightly(td::cpu::Context& context, std::size_t rows, std::size_t cols) {
  constexpr std::size_t depth = 17;
  const auto left = td::make_vectors(td::Pattern::gaussian, {rows, depth}, 1);
  const auto right = td::make_vectors(td::Pattern::gaussian, {depth, cols}, 2);
  topiccomment::Matrix<float> dense(rows, cols);
  td::cpu::compute(context, td::MatrixProduct<float>{left.view(), right.view(), dense.view()});
  const std::uint32_t offsets[] = {0, depth};
  std::uint32_t all[depth];
  std::iota(all, all + depth, 0U);
  std::vector<float> sparse(cols);
  bool close = true;
  for (std::size_t r = 0; r < rows; ++r) {
    td::cpu::sum_rows<float>(
        context.instructions,
        {{offsets, all, &left(r, 0)}, right.view(), {sparse.data(), 1, cols}, {0, 1, 0, 0}});
    for (std::size_t c = 0; c < cols; ++c) {
      float sum = 0;
      for (std::size_t k = 0; k < depth; ++k) sum += left(r, k) * right(k, c);
      close = close && std::abs(dense(r, c) - sum) < 1e-4 && std::abs(sparse[c] - sum) < 1e-4;
    }
  }
  return close;
}

}  // namespace

int main() {
  const auto context = std::make_shared<td::cpu::Context>(1, topiccomment::best_instruction_set());
  std::vector<td::SearchCase> cases;
  for (const std::size_t queries : {1U, 6U}) {
    cases.push_back({td::Pattern::decaying, {32'800, 12}, queries});
    for (std::size_t i = 0; i < td::pattern_count; ++i)
      cases.push_back(
          {static_cast<td::Pattern>(i), {300, i % 2 == 0 ? 270U : 100U}, queries, 5, i % 3 == 0});
  }
  for (const td::SearchCase& test : cases) {
    if (!searches_exactly(context, test)) std::cout << "wrong hits: " << test.name() << '\n';
  }
  for (const td::ScoreCase& test : td::score_cases()) {
    const td::ScoreInputs in(test);
    if (td::cpu::search_by_score(*context, in.search()) != in.by_scoring_all())
      std::cout << "wrong hits: " << test.name() << '\n';
  }
  for (std::size_t cols = 1; cols < 170; cols += 3) {
    if (!multiplies_rightly(*context, 1 + cols % 14, cols))
      std::cout << "wrong product: " << cols << " columns\n";
  }
  std::cout << static_cast<int>(context->instructions) << '\n';
}
