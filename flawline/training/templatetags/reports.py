import base64
import hashlib

from django.template import Library
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = Library()


@register.simple_tag
def only_style(template: str) -> SafeString:
    """A style sheet, and a policy that allows nothing else. A saved file has no header to carry one."""
    style = render_to_string(template)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-{digest}'"
    return format_html('<meta http-equiv="Content-Security-Policy" content="{}">\n<style>{}</style>', policy, style)
