"""A web server on loopback that plays the part of a publisher."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(request, body=b"", status=200, **headers):
    request.send_response(status)
    for name, value in ({"Content_Length": len(body)} | headers).items():
        if value is not None:
            request.send_header(name.replace("_", "-"), str(value))
    request.end_headers()
    request.wfile.write(body)


@contextmanager
def serving(routes):
    """Serve `routes`, from a file name to its bytes or to a function of the request.

    Yields the base URL and the list of the names asked for so far.
    """
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:].partition("?")[0])
            if name not in routes:
                reply(self, status=404)
            elif callable(routes[name]):
                routes[name](self)
            else:
                reply(self, routes[name])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", asked
        finally:
            server.shutdown()
            thread.join()
