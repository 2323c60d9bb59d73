# From the repo's root: docker build -f services/Dockerfile .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/bpos && /opt/bpos/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/bpos /opt/bpos
# With no NEO4J_URI, bpos would start a Neo4j of its own, whose data would go with the container.
ENV PATH=/opt/bpos/bin:$PATH NEO4J_URI=bolt://neo4j:7687 BPOS_HOME=/tmp/bpos
USER 10001:10001
EXPOSE 8470
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/api/ready')"]
ENTRYPOINT ["bpos"]
CMD ["serve", "--host", "0.0.0.0"]
