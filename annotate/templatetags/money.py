from django.template import Library

from annotate.providers.budget import in_currency

register = Library()
register.filter("money", in_currency)
