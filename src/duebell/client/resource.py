"""Decorators that make a method block on `Client` and awaitable on `AsyncClient`, with the right types."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from duebell.client.drivers import Awaiting, Blocking
from duebell.client.steps import Pages, Steps

Driver = TypeVar("Driver", Blocking, Awaiting)
P = ParamSpec("P")
T = TypeVar("T")


class Resource(Generic[Driver]):
    def __init__(self, driver: Driver) -> None:
        self._driver: Driver = driver


class operation(Generic[P, T]):
    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        @wraps(steps)
        def call(resource: Resource[Any], /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return resource._driver.run(steps(resource, *args, **kwargs))

        self._call = call

    @overload
    def __get__(self, resource: None, owner: type) -> Self: ...
    @overload
    def __get__(self, resource: Resource[Blocking], owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, resource: Resource[Awaiting], owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, resource: Resource[Any] | None, owner: type) -> object:
        return self if resource is None else MethodType(self._call, resource)


class listing(Generic[P, T]):
    def __init__(self, pages: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        @wraps(pages)
        def call(resource: Resource[Any], /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return resource._driver.iterate(pages(resource, *args, **kwargs))

        self._call = call

    @overload
    def __get__(self, resource: None, owner: type) -> Self: ...
    @overload
    def __get__(self, resource: Resource[Blocking], owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, resource: Resource[Awaiting], owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, resource: Resource[Any] | None, owner: type) -> object:
        return self if resource is None else MethodType(self._call, resource)
