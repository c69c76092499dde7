from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` match the stylesheet."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
