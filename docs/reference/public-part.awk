# Shows Doxygen the public part of a header, by the rule of docs/library.md. Every line keeps its
# number, for the warnings' sake.

/^namespace (topiccomment::)?detail(::[a-z_]+)* \{/ { hidden = 1 }
hidden {
  if (/^\}  \/\/ namespace (topiccomment::)?detail/) hidden = 0
  print ""
  next
}
/^(class|struct) [^;]*$|^ public:/ { in_class = 1 }
/^\};|^ private:/ { in_class = 0 }

# The plain comment at the top describes the file.
/^#pragma once/ { at_top = 1; print "/// \\file"; next }
at_top && /^$/ { print "///"; next }
at_top && /^\/\/( |$)/ { $0 = "/" $0 }
!/^\/\/\// { at_top = 0 }

# Comments are plain text, so <unk> is no HTML tag.
match($0, /\/\/\/<? /) && !/\/\/\/     / {
  code = substr($0, 1, RSTART + RLENGTH - 1)
  count = split(substr($0, RSTART + RLENGTH), pieces, "`")
  for (i = 1; i <= count; ++i) {
    if (i % 2 == 1) gsub(/[<>@#%]/, "\\\\&", pieces[i])
    code = code (i > 1 ? "`" : "") pieces[i]
  }
  $0 = code
  gsub(/Eq\. /, "Eq.\\&nbsp;")  # or the summary line would end there
}

!in_class || (!lines && !/^  /) { print; next }

# A member is held back, with its comment, until it has ended.
{
  member[++lines] = $0
  if (/^  \/\/\/ Internal/) internal = 1
  code = $0
  gsub(/"([^"\\]|\\.)*"|'.'/, "", code)
  sub(/ *\/\/.*|^  template .*/, "", code)
  declaration = declaration " " code
  depth += gsub(/\{/, "{", code) - gsub(/\}/, "}", code)
  if (depth > 0 || code !~ /[;}]$/) next

  # The signature ends at the body, a constructor's initialisers or a constant's value.
  sub(/(\)|const) +(\{|: ).*/, "", declaration)
  if (declaration ~ /static constexpr/) sub(/ = .*/, "", declaration)
  if (declaration ~ /detail::/) internal = 1
  for (i = 1; i <= lines; ++i) print (internal ? "" : member[i])
  lines = internal = 0
  declaration = ""
}
