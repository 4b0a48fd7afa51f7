#include "topiccomment/text/markup.hpp"

#include "support/repeated.hpp"
#include "support/test.hpp"

TEST_CASE("HTML is shown as its text, and its code is kept", "[markup]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<p>Steam the <b>oven</b> &amp; wait.</p>\n", "Steam the oven & wait."},
      {"<P>One</P><p>Two<br/>\nthree</p><ul><li>a</li><li>b</ul>", "One\n\nTwo\nthree\n\na\nb"},
      {R"(<blockquote><a href="/x?a>b" rel=nofollow>Nice</a></blockquote>Yes)", "Nice\n\nYes"},
      {"First<p>second, <i>and</i> <b>so</b> on", "First\n\nsecond, and so on"},
      {"A <em>typed</em> line\nand another\n\nlater", "A typed line\nand another\n\nlater"},
      {"<div><style>p {}</style>a<script>if (a<b) c()</script>b<!-- <p> --></div>", "a b"},
      {"<table><tr><td>a</td><td>b</td></tr></table>", "a b"},
      {"<p>Use <code>&lt;div&gt;</code>:</p><pre><code>if (a &lt; b)\n  c();\n</code></pre><p>So",
       "Use <div>:\n\nif (a < b)\n  c();\n\nSo"},
      {"<b>Try</b> vector<int> if a < b, or `<b>x</b>`", "Try vector<int> if a < b, or `<b>x</b>`"},
      {"<p>It`s</p><p>Bo`s &amp;lt; café 好</p>", "It`s\n\nBo`s &lt; café 好"},
      {"<b>Add</b> a <script> tag, <i>then</i> List<A> and <a href=x>go</a>",
       "Add a <script> tag, then List<A> and go"},
      {"<p>The <style> element.</p><nav><div>a</nav><p>So</p>", "The <style> element.\n\nSo"},
      {"<b>So</b>:\n\n    if x:\n        y()", "So:\n\n    if x:\n        y()"},
      {"<pre>#include <time>\n<span>vector</span><a> v; <script>a</script></pre>",
       "#include <time>\nvector<a> v; <script>a</script>"},
      {"<details open><g-emoji a=b>10<sup>3</sup></g-emoji> 1<sup>st</sup></details>", "10^3 1st"},
      {"One <div>two</div><div>it&#x92;s</div>", "One\ntwo\nit’s"},
      {"<html><body>in</body></html>after", "inafter"},
      {"<p>?a=1&copy=2 &lpar;&apos;&rpar;</p>", "?a=1&copy=2 (')"},
      {"caf&eacute; &#105;t&#146;s &#x1F600;  &lt;b&gt;x&lt;/b&gt; `&amp;`",
       "café it’s 😀  <b>x</b> `&amp;`"}};
  for (const auto& [html, text] : cases) CHECK(tc::plain_text(html) == text);
}

TEST_CASE("text that only speaks of markup is not changed", "[markup]") {
  for (const char* text :
       {"", "  R&D; AT&T  <3 ", "if a <b and c> d", "Use the <p> tag, or a <div>.", "Map<K, V>",
        "return f(<div></div>)", "`<b>bold</b>` or\n```\n<p>a</p>\n```", "</sarcasm>",
        "impl<P> Foo<P> for Bar", "~~~\n<b>x</b>\n~~~", "A <br> tag, not <p>",
        "<script>alert(1)</script>", "<bob@example.com> wrote <https://example.com>"})
    CHECK(tc::plain_text(text) == text);
}

TEST_CASE("HTML past a limit is refused", "[markup]") {
  CHECK(tc::plain_text(repeated("<div>", 900) + "deep</div>") == "deep");
  CHECK_FAILS(tc::InputError, "nests deeper than the limit of 1000",
              tc::plain_text(repeated("<div>", 100'000) + "</div>"));
  CHECK_FAILS(tc::InputError, "not UTF-8", tc::plain_text("\xff\xfe<br>"));
  CHECK_FAILS(tc::InputError, "more attributes than the limit",
              tc::plain_text("<a" + repeated(" x=1", 2000) + ">"));
}
