FROM python:3.12-slim AS install
COPY . /source
RUN python -m venv /opt/candy \
    && /opt/candy/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.12-slim
COPY --from=install /opt/candy /opt/candy
RUN useradd --create-home --uid 10001 candy && install -d -o candy /data
USER candy
ENV PATH=/opt/candy/bin:$PATH CANDY_HOME=/data NUMBA_CACHE_DIR=/home/candy/kernels
# Compile the kernels now, so that the first caller does not wait for them.
RUN CANDY_HOME=/tmp/warm candy plan > /dev/null && rm -r /tmp/warm
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# It refuses to start without CANDY_TOKEN or --public.
ENTRYPOINT ["candy", "serve", "--host", "0.0.0.0"]
