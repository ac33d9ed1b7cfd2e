"""What the add-on has Scrapy load: extensions, middlewares, the scheduler and the download handler."""
