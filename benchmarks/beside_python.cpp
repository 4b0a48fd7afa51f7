// beside_python INDEX ARTICLES POOL.npy QUERIES.npy
//
// The C++ side of compare_python.py. Each line of input is a batch size, with 0 for `suggest`. It
// answers with the seconds of one pass over the queries, and then the id and score of every hit.

#include <chrono>
#include <iomanip>
#include <iostream>

#include "topiccomment/compiled.hpp"
#include "topiccomment/io/npy.hpp"

namespace tc = topiccomment;

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const auto commenter = tc::compiled::Commenter::load(argv[1]);
  const std::vector<tc::Article> articles = tc::compiled::read_corpus(argv[2]).articles;
  const tc::NpyFile pool(argv[3]);
  const tc::NpyFile queries(argv[4]);
  const tc::compiled::VectorIndex index({}, pool.view());
  std::cout << std::setprecision(9);
  for (std::size_t batch = 0; std::cin >> batch;) {
    std::vector<tc::Suggestions> suggested;
    std::vector<std::vector<std::vector<tc::Hit>>> found;
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t a = 0; batch == 0 && a < articles.size(); ++a)
      suggested.push_back(commenter.suggest(articles[a], {.count = 5}));
    for (std::size_t q = 0; batch > 0 && q + batch <= queries.view().rows; q += batch)
      found.push_back(index.search(queries.view().slice(q, batch), {.k = 10}));
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    for (const tc::Suggestions& hits : suggested) {
      for (const tc::Suggestion& hit : hits) std::cout << '\t' << hit.id << ' ' << hit.score;
    }
    for (const auto& lists : found) {
      for (const auto& hits : lists) {
        for (const tc::Hit& hit : hits) std::cout << '\t' << hit.row << ' ' << hit.score;
      }
    }
    std::cout << std::endl;
  }
  return 0;
}
