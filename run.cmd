@echo off
rem Starts scripts\run.py with a suitable Python. PowerShell finds this file for `./run`.
setlocal
set START=python
if defined PYTHON set START="%PYTHON%"
call :try
if not errorlevel 1 goto run
set START=py -3
call :try
if not errorlevel 1 goto run
echo Candy Engine needs Python 3.11 or later, and none is on the path. See docs\install.md. 1>&2
exit /b 1

:try
call %START% -c "import sys; sys.exit(sys.version_info.minor not in range(11, 99))" >nul 2>nul
exit /b %errorlevel%

:run
%START% "%~dp0scripts\run.py" %*
exit /b %errorlevel%
