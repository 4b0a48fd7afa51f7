<?xml version="1.0"?>
<rss><channel><wp:wxr_version>1.2</wp:wxr_version>
<item><title>t</title><content:encoded><![CDATA[<p>b</p>]]></content:encoded><wp:post_id>7</wp:post_id>
<wp:status>publish</wp:status><wp:post_type>post</wp:post_type><wp:post_password/><category>c</category>
<wp:comment><wp:comment_id>1</wp:comment_id><wp:comment_date_gmt>2024-03-25 14:00:00</wp:comment_date_gmt>
<wp:comment_content>a <b>c</b></wp:comment_content><wp:comment_approved>1</wp:comment_approved><wp:comment_type/></wp:comment>
<wp:comment><wp:comment_id>2</wp:comment_id><wp:comment_approved>spam</wp:comment_approved></wp:comment></item>
<item><wp:status>draft</wp:status><wp:comment><wp:comment_id>3</wp:comment_id></wp:comment></item>
</channel></rss>
