from datetime import timedelta

from django.db import transaction
from django.http import JsonResponse
from django.urls import path

from shop.jobs import expire
from shop.models import Order


def orders(request):
    if request.method == "POST":
        with transaction.atomic():  # if scheduling fails, no order is left that would never expire
            order = Order.objects.create()
            expire.schedule(key=f"order:{order.id}", delay=timedelta(minutes=30), order=order.id)
    return JsonResponse(dict(Order.objects.values_list("id", "status")))


urlpatterns = [path("orders", orders)]
