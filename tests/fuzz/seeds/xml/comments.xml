<comments><row Id="1" PostId="7" Text="a &amp;amp; `b`" CreationDate="2024-03-25T14:00:00.123"/></comments>
