import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
site = get_wsgi_application()

from shop.jobs import jobs  # noqa: E402 (it imports models, which need Django to be set up)

application = jobs.wsgi(site, "/jobs")
