from flawline.annotations.demo import create_sample_projects
from flawline.cli.serving import Host, Port, serve
from flawline.inference.demo import create_roller_project


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Start the web app with sample projects of generated parts."""
    create_sample_projects()
    create_roller_project()
    serve(host, port)
