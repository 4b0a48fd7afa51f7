<!DOCTYPE disqus [<!ENTITY e "x">]>
<disqus><thread dsq:id="7"><title>t</title><message/><isDeleted>true</isDeleted></thread>
<post dsq:id="1"><message>&e;</message><createdAt>2024-03-25T14:00:00Z</createdAt><isSpam>false</isSpam><thread dsq:id="8"/></post>
<post dsq:id="2"><message>b</message><thread dsq:id="7"/></post></disqus>
