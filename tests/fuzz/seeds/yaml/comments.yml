---
_id: 1
message: >-
  a
  b
tags: [x, y]
date: ~
---
- {body: c, slug: s}
- title: &t t
  comments: [d, *t]
