FROM python:3.11.13-slim-bookworm

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt /source \
    && rm -r /source \
    && useradd --uid 1000 --home-dir /data geoloom \
    && install -d -m 700 -o geoloom /data

USER geoloom
ENV GEOLOOM_HOME=/data NUMBA_CACHE_DIR=/data/cache/numba
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["geoloom"]
CMD ["serve", "--host", "0.0.0.0"]
