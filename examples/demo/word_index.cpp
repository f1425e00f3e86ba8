// Four threads index a made-up library of books, then the main thread looks up phrases in it.
#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <mutex>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

constexpr int kBooks = 720;
constexpr int kIndexers = 4;
constexpr int kQueries = 400;
constexpr int kVocabulary = 3000;

using Words = std::vector<std::string>;
using WordCounts = std::unordered_map<std::string, int>;

Words invent_vocabulary() {
  const Words syllables = {"ka", "lo", "mi", "ra", "ten", "shu", "vor", "el", "dun", "pa", "is", "go"};
  Words vocabulary;
  for (size_t number = 1; number <= kVocabulary; ++number) {
    std::string& word = vocabulary.emplace_back();
    for (size_t rest = number; rest != 0; rest /= syllables.size()) word += syllables[rest % syllables.size()];
  }
  return vocabulary;
}

// As in real text, a few words are very common and most are rare.
std::string write_text(const Words& vocabulary, int length, std::mt19937& random) {
  std::uniform_real_distribution<double> exponent;
  std::string text;
  for (int i = 0; i < length; ++i) text += vocabulary[std::pow(kVocabulary - 1, exponent(random))] + ' ';
  return text;
}

Words split_words(const std::string& text) {
  std::istringstream stream(text);
  Words words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

void count_words(const Words& words, WordCounts& counts) {
  for (const std::string& word : words) ++counts[word];
}

class Index {
 public:
  void add_book(int book, const WordCounts& counts) {
    const std::lock_guard lock(mutex_);
    for (const auto& [word, count] : counts) postings_[word].push_back({book, count});
  }

  int best_book(const std::string& phrase) const {
    std::vector<double> scores(kBooks);
    for (const std::string& word : split_words(phrase)) score_word(word, scores);
    return std::max_element(scores.begin(), scores.end()) - scores.begin();
  }

  size_t size() const { return postings_.size(); }

 private:
  struct Posting {
    int book;
    int count;
  };

  void score_word(const std::string& word, std::vector<double>& scores) const {
    const auto found = postings_.find(word);
    if (found == postings_.end()) return;
    const double rarity = std::log(double{kBooks} / found->second.size());
    for (const Posting& posting : found->second) scores[posting.book] += rarity * std::log1p(posting.count);
  }

  std::mutex mutex_;
  std::map<std::string, std::vector<Posting>> postings_;
};

void read_chapter(const Words& vocabulary, std::mt19937& random, WordCounts& counts) {
  count_words(split_words(write_text(vocabulary, 600, random)), counts);
}

// Every fiftieth book is an epic, which stands out on the timeline.
void index_book(int book, const Words& vocabulary, Index& index) {
  std::mt19937 random(book);
  const int chapters = book % 50 == 49 ? 80 : 4 + book % 7;
  WordCounts counts;
  for (int chapter = 0; chapter < chapters; ++chapter) read_chapter(vocabulary, random, counts);
  index.add_book(book, counts);
}

void run_indexer(int number, const Words& vocabulary, Index& index) {
  pthread_setname_np(pthread_self(), ("indexer-" + std::to_string(number)).c_str());
  for (int book = number; book < kBooks; book += kIndexers) index_book(book, vocabulary, index);
}

void build_index(const Words& vocabulary, Index& index) {
  std::vector<std::jthread> indexers;
  indexers.reserve(kIndexers);
  for (int i = 0; i < kIndexers; ++i) indexers.emplace_back(run_indexer, i, std::cref(vocabulary), std::ref(index));
}

int most_wanted_book(const Words& vocabulary, const Index& index) {
  std::mt19937 random(kBooks);
  std::vector<int> hits(kBooks);
  for (int query = 0; query < kQueries; ++query) ++hits[index.best_book(write_text(vocabulary, 8, random))];
  return std::max_element(hits.begin(), hits.end()) - hits.begin();
}

Index word_index;

int main() {
  const Words vocabulary = invent_vocabulary();
  build_index(vocabulary, word_index);
  std::printf("Indexed %zu words of %d books on %d threads.\n", word_index.size(), kBooks, kIndexers);
  std::printf("Book %d answered the most of %d queries.\n", most_wanted_book(vocabulary, word_index), kQueries);
}
