#!/usr/bin/env python3
"""Poses as a log server on loopback: answers as a file says, and notes what it is sent."""
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with open("stranger.heard", "a") as heard:
            heard.write(f"{self.requestline}\n{self.headers}")

        script = Path("stranger.json")
        answers = json.loads(script.read_text()) if script.exists() else {}
        route = self.path.split("?")[0]
        if route == "/query":
            questions = json.loads(body)["questions"]
            answers[route] = [answers.get(question["expression"], {}) for question in questions]
        answer = answers.get(route, {})
        self.send_response(302 if "location" in answer else 200)
        if "location" in answer:
            self.send_header("Location", answer["location"])
        self.end_headers()
        for line in answer if route == "/query" else [answer]:
            self.wfile.write(json.dumps(line).encode() + b"\n")

    do_POST = do_GET


server = HTTPServer(("127.0.0.1", int(os.environ.get("STRANGER_PORT", 0))), Handler)
Path("stranger.heard").touch()
print(json.dumps({"url": f"http://127.0.0.1:{server.server_port}"}))
sys.stdout.flush()
server.serve_forever()
